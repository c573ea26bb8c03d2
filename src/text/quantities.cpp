#include "text/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "model/error.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

struct Quantity {
  double number = 0;
  std::string unit;
};

std::optional<Quantity> split_quantity(std::string_view text) {
  std::string plain(text);
  std::erase(plain, ' ');
  // "1,000" could be one or a thousand.
  const auto comma = plain.find(',');
  if (comma != std::string::npos &&
      std::min(plain.find_first_not_of("0123456789", comma + 1), plain.size()) - comma != 4) {
    plain[comma] = '.';
  }
  double number = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc() || !std::isfinite(number)) {
    return std::nullopt;
  }
  return Quantity{number, end};
}

[[noreturn]] void reject_value(std::string_view text, std::string_view what, std::string_view wanted) {
  throw UsageError(fmt::format("{} is '{}', but must be {}", what, text, wanted));
}

}  // namespace

double parse_percent(std::string_view text, std::string_view what) {
  const auto quantity = split_quantity(text);
  if (!quantity || quantity->number < 0 || (!quantity->unit.empty() && quantity->unit != "%")) {
    reject_value(text, what, "a percentage such as 5%");
  }
  return quantity->number / 100;
}

Seconds parse_seconds(std::string_view text, std::string_view what) {
  static const std::map<std::string, double> units{{"", 1},   {"ms", 1e-3}, {"s", 1},
                                                   {"m", 60}, {"min", 60},  {"h", 3600}};
  const auto quantity = split_quantity(text);
  if (!quantity || quantity->number <= 0 || quantity->number > 1e9 || !units.contains(quantity->unit)) {
    reject_value(text, what, "a positive number of seconds, such as 30");
  }
  return Seconds(quantity->number * units.at(quantity->unit));
}

std::uint64_t parse_whole(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
    reject_value(text, what, fmt::format("a whole number from {} to {}", least, most));
  }
  return number;
}

Gate parse_gate(std::string_view text, std::string_view what) {
  const auto equals = text.rfind('=');
  if (equals == std::string_view::npos) {
    return {std::string(text), std::nullopt};
  }
  const auto name = text.substr(0, equals);
  return {std::string(name), parse_percent(text.substr(equals + 1), fmt::format("{} {}", what, name))};
}

CaseThreshold parse_case_threshold(std::string_view text, std::string_view what) {
  const Gate parts = parse_gate(text, what);
  if (!parts.threshold) {
    reject_value(text, what, "PATTERN=PERCENT, such as BM_Parse=10%");
  }
  return {parts.metric, *parts.threshold};
}

Shard parse_shard(std::string_view text, std::string_view what) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) {
    reject_value(text, what, "K/N, such as 1/4");
  }
  const auto count = parse_whole(text.substr(slash + 1), fmt::format("the N of {} K/N", what), 1, 100000);
  const auto index = parse_whole(text.substr(0, slash), fmt::format("the K of {} K/N", what), 1, count);
  return {static_cast<int>(index), static_cast<int>(count)};
}

Schedule parse_schedule(std::string_view text) {
  const auto* found = std::find(schedule_names.begin(), schedule_names.end(), text);
  if (found == schedule_names.end()) {
    throw UsageError(unknown_choice("schedule", text, {schedule_names.begin(), schedule_names.end()}));
  }
  return static_cast<Schedule>(found - schedule_names.begin());
}

std::string_view to_string(Schedule schedule) {
  return schedule_names.at(static_cast<std::size_t>(schedule));
}

}  // namespace tandem
