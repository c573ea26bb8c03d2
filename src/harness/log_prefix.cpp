#include "harness/log_prefix.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace tandem {
namespace {

void drop_leading(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

}  // namespace

LogPrefix::LogPrefix(std::string_view example) : example_(trimmed(example)) {}

std::string_view LogPrefix::strip(std::string_view line) const {
  std::string_view expected = example_;
  std::string_view rest = line;
  while (!expected.empty()) {
    drop_leading(expected, " \t");
    drop_leading(rest, " \t");
    if (!rest.empty() && is_digit(expected[0]) && is_digit(rest[0])) {
      drop_leading(expected, "0123456789");
      drop_leading(rest, "0123456789");
    } else if (rest.starts_with(expected[0])) {
      expected.remove_prefix(1);
      rest.remove_prefix(1);
    } else {
      return line;
    }
  }
  return rest;
}

}  // namespace tandem
