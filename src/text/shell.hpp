#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/host.hpp"

namespace tandem {

/// Splits as a POSIX shell does, with quotes and backslashes but no expansion. Where paths hold
/// backslashes, one escapes only a quote. Throws UsageError.
std::vector<std::string> split_words(std::string_view line,
                                     bool backslash_in_paths = conventions().backslash_in_paths);

/// Quoted so that a POSIX shell reads back exactly this word.
std::string quote_word(std::string_view word);

std::string join_words(std::span<const std::string> words);

/// The one string from which a Windows program reads back exactly these words. The line after `cmd /c` stays
/// as it is.
std::string windows_command_line(std::span<const std::string> argv);

/// A shell line that runs the command, with its directory and environment.
std::string to_shell(const Command& command);

}  // namespace tandem
