#include "text/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::size_t longest_number = 400;

std::optional<double> parse_plain_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole_text = error == std::errc() && end == text.data() + text.size();
  return whole_text && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// The digits of "1,234,567" or "1 234"; absent unless one separator sets them in threes.
std::optional<std::string> ungrouped(std::string_view whole) {
  const auto first = whole.find_first_not_of("0123456789");
  std::string digits(whole.substr(0, first));
  if (first == std::string_view::npos) {
    return digits;
  }
  static constexpr std::array<std::string_view, 7> separators{",",      ".",      " ",     "'",
                                                              "\u00A0", "\u202F", "\u2019"};
  whole.remove_prefix(first);
  const auto* separator = std::find_if(separators.begin(), separators.end(),
                                       [&](std::string_view mark) { return whole.starts_with(mark); });
  if (separator == separators.end() || first == 0 || first > 3 || digits[0] == '0') {
    return std::nullopt;
  }
  while (whole.starts_with(*separator) && whole.size() >= separator->size() + 3) {
    digits += whole.substr(separator->size(), 3);
    whole.remove_prefix(separator->size() + 3);
  }
  return whole.empty() && std::all_of(digits.begin(), digits.end(), is_digit) ? std::optional(digits)
                                                                              : std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, Comma comma) {
  text = trimmed(text);
  if (const auto plain = parse_plain_number(text); plain || text.size() > longest_number) {
    return plain;
  }
  const std::string sign = text.starts_with('-') ? "-" : "";
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);

  auto mark = text.find_last_of(".,");
  if (mark != std::string_view::npos && text.find(text[mark]) != mark) {
    mark = std::string_view::npos;
  } else if (mark != std::string_view::npos && text[mark] == ',' && comma != Comma::decimal &&
             ungrouped(text)) {
    if (comma == Comma::unknown) {
      return std::nullopt;
    }
    mark = std::string_view::npos;
  }
  if (mark == std::string_view::npos) {
    const auto exponent = std::min(text.find_first_of("eE"), text.size());
    const auto digits = ungrouped(text.substr(0, exponent));
    return digits ? parse_plain_number(sign + *digits + std::string(text.substr(exponent))) : std::nullopt;
  }
  const auto digits = ungrouped(text.substr(0, mark));
  return digits ? parse_plain_number(sign + *digits + "." + std::string(text.substr(mark + 1)))
                : std::nullopt;
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const bool whole_text = error == std::errc() && end == text.data() + text.size();
  return whole_text && is_digit(text[0]) ? std::optional(count) : std::nullopt;
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  static constexpr std::array<std::pair<std::string_view, double>, 21> units{{
      {"ns", 1},        {"nsec", 1},       {"nanoseconds", 1}, {"us", 1e3},
      {"usec", 1e3},    {"\u00B5s", 1e3},  {"\u03BCs", 1e3},   {"microseconds", 1e3},
      {"ms", 1e6},      {"msec", 1e6},     {"millis", 1e6},    {"milliseconds", 1e6},
      {"s", 1e9},       {"sec", 1e9},      {"secs", 1e9},      {"seconds", 1e9},
      {"min", 6e10},    {"minutes", 6e10}, {"h", 3.6e12},      {"hr", 3.6e12},
      {"day", 8.64e13},
  }};
  for (const auto& [name, nanoseconds] : units) {
    if (name == unit) {
      return nanoseconds;
    }
  }
  return std::nullopt;
}

}  // namespace tandem
