#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tandem {

/// What the comma means in a number such as "1,234". No other spelling is in doubt.
enum class Comma { decimal, thousands, unknown };

/// A finite number and nothing else but blanks, in any locale: "1234.5", "1234,5", "1,234.5", "1.234,5",
/// "1 234,5", "1'234.5", "+1.2e3". A lone point is always the decimal mark. Absent for anything else, and for
/// "1,234" with Comma::unknown.
std::optional<double> parse_number(std::string_view text, Comma comma = Comma::decimal);

/// Digits and nothing else.
std::optional<std::int64_t> parse_count(std::string_view text);

/// How many nanoseconds make one "ns", "us", "µs", "ms", "msec", "s", "seconds", "min" and so on.
std::optional<double> nanoseconds_in(std::string_view unit);

}  // namespace tandem
