#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// Splits as a POSIX shell does, with quotes and backslashes but no expansion. Throws UsageError.
std::vector<std::string> split_words(std::string_view line);

/// Quoted so that a POSIX shell reads back exactly this word.
std::string quote_word(std::string_view word);

std::string join_words(std::span<const std::string> words);

/// A shell line that runs the command, with its directory and environment.
std::string to_shell(const Command& command);

}  // namespace tandem
