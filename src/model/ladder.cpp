#include "model/ladder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

namespace tandem {
namespace {

/// PGO against plain, BOLT against plain, and BOLT against PGO, by their places in the ladder.
constexpr std::array<std::pair<std::size_t, std::size_t>, 3> step_pairs{{{0, 1}, {0, 2}, {1, 2}}};

/// A case's row for each of `step_pairs`.
using Climb = std::array<const Comparison*, step_pairs.size()>;

/// Only identical code is `unchanged` without an interval.
bool is_identical(const Comparison& row) { return row.verdict == Verdict::unchanged && !row.interval; }

/// The cases of one benchmark share processes, so their errors may add up. Those of two benchmarks are
/// independent.
Gain mean_gain(const std::vector<Climb>& climbs, std::size_t pair) {
  Gain gain;
  double logs = 0;
  bool bounded = true;
  std::map<std::string_view, Interval> reach;
  for (const Climb& climb : climbs) {
    const Comparison& row = *climb.at(pair);
    if (is_identical(row)) {
      continue;
    }
    const double centre = std::log1p(row.change.value_or(0));
    const Interval interval = row.interval.value_or(Interval());
    logs += centre;
    bounded = bounded && row.interval && interval.low > -1;
    reach[row.benchmark].low += centre - std::log1p(interval.low);
    reach[row.benchmark].high += std::log1p(interval.high) - centre;
    gain.regressed += row.verdict == Verdict::regressed ? 1 : 0;
  }
  Interval total;
  for (const auto& [benchmark, part] : reach) {
    total = {std::hypot(total.low, part.low), std::hypot(total.high, part.high)};
  }
  const auto change_at = [&](double sum) { return std::expm1(sum / static_cast<double>(climbs.size())); };
  gain.change = change_at(logs);
  if (bounded) {
    const Interval interval{change_at(logs - total.low), change_at(logs + total.high)};
    const bool rises_well = climbs.front().front()->metric.better == Better::higher;
    gain.interval = interval;
    if (interval.low > 0 || interval.high < 0) {
      gain.sign = (interval.low > 0) == rises_well ? Gain::Sign::better : Gain::Sign::worse;
    }
  }
  return gain;
}

std::size_t step_worth_shipping(const std::vector<LadderStep>& steps) {
  const auto gains = [](const std::optional<Gain>& gain) { return gain && gain->sign == Gain::Sign::better; };
  const bool pgo_gains = gains(steps[1].over_plain);
  if (steps.size() > 2 && gains(steps[2].over_plain) && (!pgo_gains || gains(steps[2].over_previous))) {
    return 2;
  }
  return pgo_gains ? 1 : 0;
}

/// Gathers the rows of the benchmarks that share a ladder.
class LadderRows {
 public:
  void add(const std::vector<std::string>& variants, const Comparison& row) {
    for (std::size_t pair = 0; pair < step_pairs.size(); ++pair) {
      const auto [lower, upper] = step_pairs.at(pair);
      if (upper >= variants.size() || row.old_variant != variants[lower] ||
          row.new_variant != variants[upper]) {
        continue;
      }
      if (row.gated) {
        const bool has_ratio = is_identical(row) || (row.change && *row.change > -1 && !row.failure);
        by_metric_[row.metric.name][{row.benchmark, row.case_name}].at(pair) = has_ratio ? &row : nullptr;
      }
      if (row.metric.name == "code-size" && lower == 0 && row.old_value && row.new_value) {
        sizes_[row.benchmark].front() = *row.old_value;
        sizes_[row.benchmark].at(upper) = *row.new_value;
      }
    }
  }

  void finish(const std::vector<std::string>& variants, const std::string& where,
              std::vector<Ladder>& into) const {
    const bool has_bolt = variants.size() > 2;
    for (const auto& [metric, cases] : by_metric_) {
      std::vector<Climb> whole;
      for (const auto& [name, climb] : cases) {
        if (std::ranges::count(climb, nullptr) == (has_bolt ? 0 : 2)) {
          whole.push_back(climb);
        }
      }
      if (whole.empty()) {
        continue;
      }
      Ladder& ladder = into.emplace_back(
          Ladder{whole.front().front()->metric, where, whole.size(), cases.size() - whole.size()});
      ladder.steps = {{variants[0], {}, {}, size_of(0)}, {variants[1], mean_gain(whole, 0), {}, size_of(1)}};
      if (has_bolt) {
        ladder.steps.push_back({variants[2], mean_gain(whole, 1), mean_gain(whole, 2), size_of(2)});
      }
      ladder.worth_shipping = step_worth_shipping(ladder.steps);
    }
  }

 private:
  using Sizes = std::array<double, 3>;

  /// Benchmarks with the same sizes run the same program, which counts once.
  std::optional<double> size_of(std::size_t step) const {
    std::set<Sizes> programs;
    double total = 0;
    for (const auto& [benchmark, sizes] : sizes_) {
      // A step that is identical to the plain one has no size of its own.
      const double size = sizes.at(step) > 0 ? sizes.at(step) : sizes.front();
      total += programs.insert(sizes).second ? size : 0;
    }
    return total > 0 ? std::optional(total) : std::nullopt;
  }

  std::map<std::string, std::map<std::pair<std::string, std::string>, Climb>> by_metric_;
  std::map<std::string, Sizes> sizes_;  ///< By benchmark.
};

}  // namespace

std::vector<Ladder> ladders_of(const Results& results) {
  std::map<std::string_view, const BenchmarkRun*> runs;
  for (const BenchmarkRun& run : results.benchmarks) {
    if (run.ladder.size() > 1 && !run.interrupted) {
      runs.emplace(run.name, &run);
    }
  }
  std::map<std::pair<std::vector<std::string>, std::string>, LadderRows> groups;
  for (const Comparison& row : results.comparisons) {
    if (const auto found = runs.find(row.benchmark); found != runs.end()) {
      const BenchmarkRun& run = *found->second;
      const std::string where =
          run.config + (run.config.empty() || run.device.empty() ? "" : " on ") + run.device;
      groups[{run.ladder, where}].add(run.ladder, row);
    }
  }
  std::vector<Ladder> ladders;
  for (const auto& [key, rows] : groups) {
    rows.finish(key.first, key.second, ladders);
  }
  return ladders;
}

}  // namespace tandem
