#include "measure/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

/// Nobody raises a budget beyond this, so another metric or threshold is the better advice.
constexpr Seconds longest_advised_budget{3600};

/// Up to two digits, since it is a guess.
double rounded_up(double value) {
  const double step = std::pow(10, std::max(std::floor(std::log10(value)) - 1, 0.0));
  return std::ceil(value / step) * step;
}

}  // namespace

std::string advise_on_undecided(const Measured& measured, std::span<const Comparison> rows) {
  std::size_t undecided = 0;
  double most_needed = least_rounds;
  std::vector<double> thresholds;
  Seconds more_time{};
  for (const Comparison& row : rows) {
    if (!row.gated || row.verdict != Verdict::inconclusive) {
      continue;
    }
    ++undecided;
    const auto taken = static_cast<double>(row.rounds.size());
    if (row.rounds.empty()) {
      more_time += least_rounds * measured.spent;
      continue;
    }
    // Whatever the estimate says, the rounds so far were not enough.
    const double needed = std::max(rounds_needed(row.rounds, {row.threshold, row.metric.better}), 2 * taken);
    most_needed = std::max(most_needed, needed);
    more_time += row.spent * (needed / taken - 1);
    thresholds.push_back(threshold_within_reach(row.rounds, std::max(least_rounds, static_cast<int>(taken))));
  }
  if (undecided == 0) {
    return "";
  }
  const std::string count = undecided == 1 ? "1 gate is" : fmt::format("{} gates are", undecided);
  const char* them = undecided == 1 ? "it" : "them";
  if (measured.failed_fast) {
    return fmt::format("{} undecided because FAIL_FAST (--fail-fast) stopped at the first regression", count);
  }
  const Seconds budget = measured.spent + more_time;
  if (most_needed > most_rounds || budget > longest_advised_budget) {
    // The wildest tenth would ask for a threshold that nothing could pass.
    std::ranges::sort(thresholds);
    const std::size_t left_out = thresholds.size() / 10;
    const double threshold = thresholds.empty() ? 0 : thresholds[thresholds.size() - 1 - left_out];
    return fmt::format(
        "{} undecided, and too noisy for any likely budget; a THRESHOLD (--threshold) of about {:g}% "
        "should settle {}{}, or a metric that does not vary, such as instructions",
        count, rounded_up(std::max(100 * threshold, 1.0)), left_out > 0 ? "most of " : "", them);
  }
  const auto& fixed = measured.job.policy.rounds;
  const bool had_all_rounds =
      fixed && std::ranges::any_of(rows, [&](const Comparison& row) {
        return row.verdict == Verdict::inconclusive && std::ssize(row.rounds) >= *fixed;
      });
  return had_all_rounds ? fmt::format("{} undecided; about {:g} ROUNDS (--rounds) should settle {}", count,
                                      rounded_up(most_needed), them)
                        : fmt::format("{} undecided; a BUDGET (--budget) of about {:g} s should settle {}",
                                      count, rounded_up(std::max(budget.count(), 1.0)), them);
}

}  // namespace tandem
