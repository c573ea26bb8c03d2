#pragma once

#include <string>
#include <string_view>

#include "model/results.hpp"

namespace tandem {

/// Three significant digits in a fitting unit: "1.21 us", "4.50 MiB", "12.3 M", "880 ops/s".
std::string format_value(double value, std::string_view unit);

/// As format_value, always with a sign.
std::string format_difference(double difference, std::string_view unit);

/// A fraction as a signed percentage: "+10.2%".
std::string format_change(double change);

/// "[+8.1%, +12.4%]".
std::string format_interval(const Interval& interval);

/// A fraction as a plain percentage: "5%", "2.5%".
std::string format_threshold(double threshold);

/// "1 round", "7 rounds".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace tandem
