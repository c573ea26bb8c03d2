#include "harness/frameworks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"

namespace tandem {
namespace {

bool is_flag(std::string_view word, std::string_view flag) {
  return word.starts_with(flag) && (word.size() == flag.size() || word[flag.size()] == '=');
}

}  // namespace

void fail_without_results(const LineReader& lines, std::string_view harness, std::string_view expected) {
  if (lines.line_number() == 0) {
    throw Error(fmt::format("{} is empty, but should hold {} results", lines.label(), harness));
  }
  lines.fail(
      fmt::format("reached the end without finding {}; the output is truncated, or {} is the wrong harness",
                  expected, harness));
}

void fail_truncated(const LineReader& lines, std::string_view inside) {
  lines.fail(fmt::format("the output stops in the middle of {}; it is truncated", inside));
}

void remove_flags(Command& command, std::initializer_list<std::string_view> flags) {
  std::erase_if(command.argv, [&](std::string_view word) {
    return std::any_of(flags.begin(), flags.end(), [&](auto flag) { return is_flag(word, flag); });
  });
}

void remove_options(Command& command, std::initializer_list<std::string_view> options) {
  auto& words = command.argv;
  for (std::size_t i = 1; i + 1 < words.size();) {
    if (std::find(options.begin(), options.end(), words[i]) != options.end()) {
      const auto option = words.begin() + static_cast<std::ptrdiff_t>(i);
      words.erase(option, option + 2);
    } else {
      ++i;
    }
  }
  remove_flags(command, options);
}

bool has_flag(const Command& command, std::string_view flag) {
  return std::any_of(command.argv.begin(), command.argv.end(),
                     [&](std::string_view word) { return is_flag(word, flag); });
}

}  // namespace tandem
