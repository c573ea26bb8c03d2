#include "model/results.hpp"

#include <algorithm>
#include <array>

namespace tandem {

std::string_view to_string(Verdict verdict) {
  static constexpr std::array<std::string_view, 8> names{"regressed", "improved", "unchanged", "inconclusive",
                                                         "added",     "removed",  "skipped",   "error"};
  return names.at(static_cast<std::size_t>(verdict));
}

void decide_failure(Comparison& comparison, const Policy& policy, bool only_old_side_broken) {
  if (comparison.verdict == Verdict::error) {
    comparison.fails = !only_old_side_broken;
    return;
  }
  const bool bad = comparison.verdict == Verdict::regressed ||
                   (comparison.verdict == Verdict::inconclusive && policy.fail_inconclusive);
  comparison.fails = bad && comparison.gated && !comparison.accepted && !policy.report_only;
}

ExitStatus exit_status(std::span<const Comparison> comparisons) {
  const auto any = [&](auto test) { return std::any_of(comparisons.begin(), comparisons.end(), test); };
  if (comparisons.empty() ||
      any([](const Comparison& c) { return c.fails && c.verdict == Verdict::error; })) {
    return ExitStatus::failed;
  }
  if (any([](const Comparison& c) { return c.fails; })) {
    return ExitStatus::regressed;
  }
  return any([](const Comparison& c) { return c.verdict != Verdict::skipped; }) ? ExitStatus::passed
                                                                                : ExitStatus::skipped;
}

}  // namespace tandem
