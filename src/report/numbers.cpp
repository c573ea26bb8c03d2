#include "report/numbers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "text/escape.hpp"

namespace tandem {
namespace {

struct UnitLadder {
  double step = 1000;
  std::vector<std::string> names;
};

UnitLadder ladder_for(std::string_view unit) {
  if (unit == "ns") {
    return {1000, {"ns", "us", "ms", "s"}};
  }
  if (unit == "bytes") {
    return {1024, {"B", "KiB", "MiB", "GiB", "TiB"}};
  }
  const std::string name = unit == "count" ? "" : printable_line(unit);
  const std::string rest = name.empty() ? "" : " " + name;
  return {1000, {name, "k" + rest, "M" + rest, "G" + rest, "T" + rest}};
}

std::string three_digits(double number, bool scaled) {
  const double size = std::abs(number);
  if (size >= 1e-7 && size < 1e-4) {
    return fmt::format("{:.{}f}", number, static_cast<int>(-std::floor(std::log10(size))));
  }
  if (size >= 1e6 || (size < 0.9995 && !scaled)) {
    return fmt::format("{:.3g}", number);
  }
  if (size >= 99.95 || (!scaled && number == std::round(number))) {
    return fmt::format("{:.0f}", number);
  }
  return fmt::format("{:.{}f}", number, size >= 9.995 ? 1 : 2);
}

}  // namespace

std::string format_value(double value, std::string_view unit) {
  const auto ladder = ladder_for(unit);
  std::size_t rung = 0;
  while (rung + 1 < ladder.names.size() && std::abs(value) >= ladder.step - 0.5) {
    value /= ladder.step;
    ++rung;
  }
  const auto& name = ladder.names[rung];
  // A count for each iteration is a quotient, and seldom quite whole.
  if (unit == "count" && rung == 0 && std::abs(value - std::round(value)) < 0.002 * std::abs(value)) {
    value = std::round(value);
  }
  return three_digits(value, rung > 0) + (name.empty() ? "" : " " + name);
}

std::string format_difference(double difference, std::string_view unit) {
  return (difference < 0 ? "-" : "+") + format_value(std::abs(difference), unit);
}

std::string format_change(double change) {
  const double percent = change == 0 ? 0 : change * 100;
  const double size = std::abs(percent);
  if (size >= 1e6) {
    return fmt::format("{:+.2g}%", percent);
  }
  return fmt::format("{:+.{}f}%", percent, size >= 999.95 ? 0 : 1);
}

std::string format_interval(const Interval& interval) {
  return fmt::format("[{}, {}]", format_change(interval.low), format_change(interval.high));
}

std::string format_threshold(double threshold) { return fmt::format("{:.6g}%", threshold * 100); }

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tandem
