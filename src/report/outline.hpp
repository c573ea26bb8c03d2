#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/results.hpp"

namespace tandem {

using Rows = std::vector<const Comparison*>;

/// What the rows for the metrics of one case share: benchmark, case and both variants.
using CaseKey = std::array<std::string_view, 4>;
CaseKey case_key(const Comparison& row);

/// The geometric mean of new/old over the cases of one group that were measured on both sides.
struct GeometricMean {
  std::string group;  ///< The benchmark's name where it has no group.
  std::string old_variant;
  std::string new_variant;
  Metric metric;
  double change = 0;
  std::size_t cases = 0;
  std::size_t left_out = 0;  ///< Skipped, failed, added and removed cases, and those with no ratio.
};

/// What reports for people have in common: which rows matter, in what order, and what they are called.
/// It points into the results, which must outlive it.
class Outline {
 public:
  explicit Outline(const Results& results);

  const Results& results() const { return results_; }

  /// Empty if the results do not describe it. For a sharded benchmark, its first shard.
  const BenchmarkRun& benchmark(const std::string& name) const;

  /// Failures first, then by verdict and by size of change; rows that did not move stay in run order.
  const Rows& by_importance() const { return ordered_; }

  /// Whether the row speaks for its case: a gate, a failure, or the first row of a case with neither.
  bool is_main(const Comparison& row) const { return main_.contains(&row); }

  /// A main row, another metric that moved, or one that is only ever measured on request. CPU time and
  /// rates that moved only as time did would repeat its row.
  bool is_notable(const Comparison& row) const;

  /// Whether its values are fit for a history. Those of a survey's one cold run are not.
  bool is_measured(const Comparison& row) const;

  /// Whether more than one pair of variants is compared, in the whole run or in one benchmark.
  bool has_several_pairs() const { return pairs_.size() > 1; }
  bool has_several_pairs(const std::string& benchmark) const { return several_pairs_.contains(benchmark); }

  /// One line that is the same in every run: the case, then the metric unless it is time, then the variants
  /// if the benchmark compares several.
  std::string title(const Comparison& row) const;
  std::string title(const GeometricMean& mean) const;

  /// How many main rows have the verdict.
  std::size_t count(Verdict verdict) const;

  /// For each group, main metric and pair of variants that has at least two cases.
  std::vector<GeometricMean> geometric_means() const;

 private:
  const Results& results_;
  std::map<std::string, const BenchmarkRun*> benchmarks_;
  Rows ordered_;
  std::set<const Comparison*> main_;
  std::map<CaseKey, Verdict> time_verdicts_;
  std::set<std::pair<std::string, std::string>> pairs_;
  std::set<std::string> several_pairs_;
};

/// Hands out each name once: the second "a" is "a #2".
class UniqueNames {
 public:
  std::string claim(const std::string& name);

 private:
  std::map<std::string, int> uses_;
};

}  // namespace tandem
