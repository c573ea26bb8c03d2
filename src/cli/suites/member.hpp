#pragma once

#include <optional>
#include <string>

#include "model/plan.hpp"

namespace tandem {

/// Beside each of its benchmarks, and under the same id, tandem_add_suite declares what only a suite knows.
inline constexpr const char* suite_member_kind = "suite-member";

/// Null for a benchmark that belongs to no suite.
inline const Declaration* find_member(const Plan& plan, const Declaration& benchmark) {
  return benchmark.kind == "benchmark" ? plan.find(suite_member_kind, benchmark.id()) : nullptr;
}

/// Why the benchmark cannot run at all. A member that CTest skips for having nothing to compare can.
inline std::optional<std::string> reason_to_skip(const Plan& plan, const Declaration& benchmark) {
  const Declaration* member = find_member(plan, benchmark);
  return member != nullptr && member->has("SCORE_ONLY") ? std::nullopt : benchmark.value("SKIP");
}

}  // namespace tandem
