#include "measure/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tandem {
namespace {

/// Nobody raises a budget by more than this, so another metric or threshold is the better advice.
constexpr Seconds longest_advised_budget{3600};

/// Up to two digits, since it is a guess.
double rounded_up(double value) {
  const double step = std::pow(10, std::max(std::floor(std::log10(value)) - 1, 0.0));
  return std::ceil(value / step) * step;
}

/// What the undecided gates of a run still need.
struct Needs {
  std::size_t undecided = 0;
  std::size_t out_of_layouts = 0;  ///< Of those. More time would not help them.
  double layouts = 0;
  /// The sizes of the sure gains that are undecided, and fail nothing.
  std::vector<double> gains;
  std::size_t hidden_gains = 0;  ///< These fail nothing either, but may be no gains.
  double most_rounds = 2 * least_rounds;
  Seconds for_starved{};           ///< The gates whose few rounds say nothing about their noise.
  Seconds for_noisy{};             ///< The others.
  std::vector<double> thresholds;  ///< What the rounds so far could settle, for each noisy gate.
};

Needs needs_of(const Measured& measured, std::span<const Comparison> rows) {
  std::unordered_map<std::string_view, Seconds> surveyed;
  for (const Case& subject : measured.cases) {
    surveyed[subject.name] = subject.first_cost();
  }
  Needs needs;
  bool has_unknown_cost = false;
  for (const Comparison& row : rows) {
    const bool is_harmless = row.as_built && row.interval && !measured.job.policy.fail_inconclusive &&
                             rules_out_regression(*row.interval, row.metric.better, row.threshold) &&
                             (row.change < 0) == (row.metric.better == Better::lower);
    if (!row.gated || row.verdict != Verdict::inconclusive) {
      continue;
    }
    if (is_harmless && is_gain(*row.interval, row.metric.better)) {
      needs.gains.push_back(std::abs(row.change.value_or(0)));
      continue;
    }
    if (is_harmless && row.as_built->change.value_or(0) * row.change.value_or(0) > 0) {
      ++needs.hidden_gains;
      continue;
    }
    ++needs.undecided;
    const auto taken = static_cast<double>(row.rounds.size());
    if (row.as_built && taken >= measured.job.policy.layouts) {
      ++needs.out_of_layouts;
      needs.layouts =
          std::max({needs.layouts, rounds_needed(row.rounds, {row.threshold, row.metric.better}), 2 * taken});
      continue;
    }
    if (taken < least_rounds) {
      const Seconds round = row.rounds.empty() ? surveyed[row.case_name] : row.spent / taken;
      needs.for_starved += round * (2 * least_rounds - taken);
      has_unknown_cost |= round == Seconds{};
      continue;
    }
    // Whatever the estimate says, the rounds so far were not enough.
    const double needed = std::max(rounds_needed(row.rounds, {row.threshold, row.metric.better}), 2 * taken);
    needs.most_rounds = std::max(needs.most_rounds, needed);
    needs.for_noisy += row.spent * (needed / taken - 1);
    needs.thresholds.push_back(threshold_within_reach(row.rounds, static_cast<int>(taken)));
  }
  if (has_unknown_cost) {  // the whole run was too short for one look at it
    needs.for_starved += least_rounds * measured.spent;
  }
  return needs;
}

std::string advise_on_gains(std::span<const double> gains) {
  const bool is_one = gains.size() == 1;
  return fmt::format(
      "{} real, but may be smaller than the threshold; a THRESHOLD (--threshold) of {:g}% should settle {}",
      is_one ? "1 gain is" : fmt::format("{} gains are", gains.size()),
      std::max(std::floor(1000 * std::ranges::min(gains) / 2), 1.0) / 10, is_one ? "it" : "them");
}

}  // namespace

std::string advise_on_undecided(const Measured& measured, std::span<const Comparison> rows) {
  Needs needs = needs_of(measured, rows);
  if (needs.undecided == 0 && needs.hidden_gains > needs.gains.size()) {
    return fmt::format(
        "{} better as built, but where the code lies hides any gain; LAYOUTS OFF (--layouts off) judges the "
        "programs as built",
        needs.hidden_gains == 1 ? "1 undecided case looks"
                                : fmt::format("{} undecided cases look", needs.hidden_gains));
  }
  if (needs.undecided == 0) {
    return needs.gains.empty() ? "" : advise_on_gains(needs.gains);
  }
  const std::string count =
      needs.undecided == 1 ? "1 comparison is" : fmt::format("{} comparisons are", needs.undecided);
  const char* them = needs.undecided == 1 ? "it" : "them";
  if (measured.failed_fast) {
    return fmt::format("{} undecided because FAIL_FAST (--fail-fast) stopped at the first regression", count);
  }
  if (2 * needs.out_of_layouts > needs.undecided) {
    const char* settled = needs.out_of_layouts < needs.undecided ? "most of them" : them;
    return fmt::format("{} undecided, because the time depends on where the code lies; {} should settle {}",
                       count,
                       needs.layouts <= most_layouts
                           ? fmt::format("about {:g} LAYOUTS (--layouts)", rounded_up(needs.layouts))
                           : "a higher THRESHOLD (--threshold), or the metric instructions,",
                       settled);
  }
  const auto more_time = [&](Seconds more, const char* settled) {
    return fmt::format("{} undecided; a BUDGET (--budget) of about {:g} s should settle {}", count,
                       rounded_up(std::max((measured.spent + more).count(), 1.0)), settled);
  };
  if (needs.most_rounds > most_rounds || needs.for_noisy > longest_advised_budget) {
    auto& thresholds = needs.thresholds;
    if (2 * thresholds.size() < needs.undecided) {
      return more_time(needs.for_starved, "most of them");
    }
    // The wildest tenth would ask for a threshold that nothing could pass.
    std::ranges::sort(thresholds);
    const std::size_t settled = thresholds.size() - thresholds.size() / 10;
    return fmt::format(
        "{} undecided, and too noisy for any likely budget; a THRESHOLD (--threshold) of about {:g}% "
        "should settle {}, or a metric that does not vary, such as instructions",
        count, rounded_up(std::max(100 * thresholds[settled - 1], 1.0)),
        settled < needs.undecided ? "most of them" : them);
  }
  const auto& fixed = measured.job.policy.rounds;
  const bool had_all_rounds =
      fixed && std::ranges::any_of(rows, [&](const Comparison& row) {
        return row.verdict == Verdict::inconclusive && std::ssize(row.rounds) >= *fixed;
      });
  return had_all_rounds ? fmt::format("{} undecided; about {:g} ROUNDS (--rounds) should settle {}", count,
                                      rounded_up(needs.most_rounds), them)
                        : more_time(needs.for_starved + needs.for_noisy, them);
}

}  // namespace tandem
