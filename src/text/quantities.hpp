#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/policy.hpp"

namespace tandem {

// Values of options and CMake keywords. Each throws UsageError, naming `what`, for anything else.

/// "5%", "5" and "2,5 %" are percentages; the result is a fraction.
double parse_percent(std::string_view text, std::string_view what);

/// A positive number of seconds, with an optional unit: ms, s, m, min or h.
Seconds parse_seconds(std::string_view text, std::string_view what);

std::uint64_t parse_whole(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most);

/// NAME or NAME=PERCENT.
Gate parse_gate(std::string_view text, std::string_view what);

/// PATTERN=PERCENT.
CaseThreshold parse_case_threshold(std::string_view text, std::string_view what);

/// K/N.
Shard parse_shard(std::string_view text, std::string_view what);

inline constexpr std::array<std::string_view, 4> schedule_names{"auto", "turns", "shared", "lockstep"};

Schedule parse_schedule(std::string_view text);
std::string_view to_string(Schedule schedule);

}  // namespace tandem
