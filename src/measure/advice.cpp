#include "measure/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

/// Nobody raises a budget by more than this, so another metric or threshold is the better advice.
constexpr Seconds longest_advised_budget{3600};

/// Up to two digits, since it is a guess.
double rounded_up(double value) {
  const double step = std::pow(10, std::max(std::floor(std::log10(value)) - 1, 0.0));
  return std::ceil(value / step) * step;
}

/// What the slowest case took for a round; without any round, that is more than the whole run took.
Seconds dearest_round(const Measured& measured, std::span<const Comparison> rows) {
  std::optional<Seconds> dearest;
  for (const Comparison& row : rows) {
    if (!row.rounds.empty()) {
      dearest = std::max(dearest.value_or(Seconds{}), row.spent / static_cast<double>(row.rounds.size()));
    }
  }
  return dearest.value_or(measured.spent);
}

}  // namespace

std::string advise_on_undecided(const Measured& measured, std::span<const Comparison> rows) {
  std::size_t undecided = 0;
  double most_needed = least_rounds;
  std::vector<double> thresholds;
  Seconds for_noisy_cases{};
  Seconds for_starved_cases{};
  const Seconds unknown_round = dearest_round(measured, rows);
  for (const Comparison& row : rows) {
    if (!row.gated || row.verdict != Verdict::inconclusive) {
      continue;
    }
    ++undecided;
    const auto taken = static_cast<double>(row.rounds.size());
    if (taken < least_rounds) {
      // So few rounds say nothing about noise, so the case is only given time.
      const Seconds round = row.rounds.empty() ? std::max(row.spent, unknown_round) : row.spent / taken;
      for_starved_cases += round * (2 * least_rounds - taken);
      continue;
    }
    // Whatever the estimate says, the rounds so far were not enough.
    const double needed = std::max(rounds_needed(row.rounds, {row.threshold, row.metric.better}), 2 * taken);
    most_needed = std::max(most_needed, needed);
    for_noisy_cases += row.spent * (needed / taken - 1);
    thresholds.push_back(threshold_within_reach(row.rounds, static_cast<int>(taken)));
  }
  if (undecided == 0) {
    return "";
  }
  const std::string count = undecided == 1 ? "1 gate is" : fmt::format("{} gates are", undecided);
  const char* them = undecided == 1 ? "it" : "them";
  if (measured.failed_fast) {
    return fmt::format("{} undecided because FAIL_FAST (--fail-fast) stopped at the first regression", count);
  }
  const Seconds budget = measured.spent + for_noisy_cases + for_starved_cases;
  if (most_needed > most_rounds || for_noisy_cases > longest_advised_budget) {
    // The wildest tenth would ask for a threshold that nothing could pass.
    std::ranges::sort(thresholds);
    const std::size_t left_out = thresholds.size() / 10;
    const double threshold = thresholds[thresholds.size() - 1 - left_out];
    return fmt::format(
        "{} undecided, and too noisy for any likely budget; a THRESHOLD (--threshold) of about {:g}% "
        "should settle {}{}, or a metric that does not vary, such as instructions",
        count, rounded_up(std::max(100 * threshold, 1.0)),
        thresholds.size() - left_out < undecided ? "most of " : "", them);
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
