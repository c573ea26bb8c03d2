#include "text/shell.hpp"

#include <fmt/core.h>

#include "model/error.hpp"

namespace tandem {
namespace {

/// Appends the quoted text that opens at `at` and returns the position of its closing quote.
std::size_t read_quoted(std::string_view line, std::size_t at, std::string_view escaped, std::string& word) {
  const char quote = line[at];
  for (++at; at < line.size() && line[at] != quote; ++at) {
    const bool escape = quote == '"' && line[at] == '\\' && at + 1 < line.size() &&
                        escaped.find(line[at + 1]) != std::string_view::npos;
    word += line[escape ? ++at : at];
  }
  if (at == line.size()) {
    throw UsageError(fmt::format("unclosed {} quote in: {}; close it or escape it", quote, line));
  }
  return at;
}

}  // namespace

std::vector<std::string> split_words(std::string_view line, bool backslash_in_paths) {
  std::vector<std::string> words;
  bool in_word = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (c == ' ' || c == '\t' || c == '\n' || c == '\r') {
      in_word = false;
      continue;
    }
    if (!in_word) {
      words.emplace_back();
      in_word = true;
    }
    if (c == '\'' || c == '"') {
      at = read_quoted(line, at, backslash_in_paths ? "\"" : "\"\\$`", words.back());
    } else {
      const bool escape = c == '\\' && at + 1 < line.size() &&
                          (!backslash_in_paths || line[at + 1] == '\'' || line[at + 1] == '"');
      words.back() += line[escape ? ++at : at];
    }
  }
  return words;
}

std::string quote_word(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char c : word) {
    quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  }
  return quoted + "'";
}

std::string join_words(std::span<const std::string> words) {
  std::string line;
  for (const auto& word : words) {
    line += (line.empty() ? "" : " ") + quote_word(word);
  }
  return line;
}

std::string windows_command_line(std::span<const std::string> argv) {
  if (argv.size() == 3 && argv[0] == "cmd" && argv[1] == "/c") {
    return fmt::format(R"(cmd /d /s /c "{}")", argv[2]);
  }
  std::string line;
  for (const std::string& word : argv) {
    line += line.empty() ? "" : " ";
    // Some C runtimes expand wildcards that are not quoted.
    if (!word.empty() && word.find_first_of(" \t\n\v\"'*?") == std::string::npos) {
      line += word;
      continue;
    }
    // Backslashes are doubled only before a quote.
    std::size_t backslashes = 0;
    line += '"';
    for (const char c : word) {
      line.append(c == '"' ? backslashes + 1 : 0, '\\').push_back(c);
      backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    line.append(backslashes, '\\').push_back('"');
  }
  return line;
}

std::string to_shell(const Command& command) {
  std::vector<std::string> words;
  for (const auto& [name, value] : command.environment) {
    if (value) {
      words.push_back(name + "=" + *value);
    } else {
      words.insert(words.begin(), {"-u", name});
    }
  }
  if (!words.empty()) {
    words.insert(words.begin(), "env");
  }
  words.insert(words.end(), command.argv.begin(), command.argv.end());
  const std::string line = join_words(words);
  return command.directory.empty()
             ? line
             : fmt::format("cd {} && {}", quote_word(command.directory.generic_string()), line);
}

}  // namespace tandem
