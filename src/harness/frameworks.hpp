#pragma once

#include <initializer_list>
#include <string_view>

#include "harness/harness.hpp"
#include "text/lines.hpp"

namespace tandem {

// What the registry and the files for each framework share. Other folders use harness.hpp.

std::unique_ptr<Harness> make_google_benchmark(const HarnessSettings& settings);

/// Throws Error: the whole file has been read, and has no `expected`.
[[noreturn]] void fail_without_results(const LineReader& lines, std::string_view harness,
                                       std::string_view expected);

/// Removes the words that are one of these options, alone or followed by "=value".
void remove_flags(Command& command, std::initializer_list<std::string_view> flags);

/// Whether a word is this option, alone or followed by "=value".
bool has_flag(const Command& command, std::string_view flag);

}  // namespace tandem
