#pragma once

#include <initializer_list>
#include <string_view>

#include "harness/harness.hpp"
#include "text/lines.hpp"

namespace tandem {

// What the registry and the files for each framework share. Other folders use harness.hpp.

std::unique_ptr<Harness> make_catch2(const HarnessSettings& settings);
std::unique_ptr<Harness> make_dacapo(const HarnessSettings& settings);
std::unique_ptr<Harness> make_google_benchmark(const HarnessSettings& settings);
std::unique_ptr<Harness> make_jmh(const HarnessSettings& settings);
std::unique_ptr<Harness> make_nanobench(const HarnessSettings& settings);
std::unique_ptr<Harness> make_regex(const HarnessSettings& settings);
std::unique_ptr<Harness> make_specjbb(const HarnessSettings& settings);
std::unique_ptr<Harness> make_specjvm2008(const HarnessSettings& settings);
std::unique_ptr<Harness> make_swift(const HarnessSettings& settings);

/// Throws Error: the whole file has been read, and has no `expected`.
[[noreturn]] void fail_without_results(const LineReader& lines, std::string_view harness,
                                       std::string_view expected);

/// Throws Error: the line last read is the end of a file that should go on.
[[noreturn]] void fail_truncated(const LineReader& lines, std::string_view inside);

/// Removes the words that are one of these options, alone or followed by "=value".
void remove_flags(Command& command, std::initializer_list<std::string_view> flags);

/// Removes each of these options with its value, whether that is the next word or follows "=".
void remove_options(Command& command, std::initializer_list<std::string_view> options);

/// Whether a word is this option, alone or followed by "=value".
bool has_flag(const Command& command, std::string_view flag);

}  // namespace tandem
