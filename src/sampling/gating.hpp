#pragma once

#include "sampling/case.hpp"
#include "sampling/series.hpp"
#include "text/regex.hpp"

namespace tandem {

/// Applies a policy to cases: what is a gate, at which threshold, and which regressions are accepted.
class Gating {
 public:
  /// Throws UsageError for a bad pattern.
  explicit Gating(const Policy& policy);

  /// Shares `rate` equally among the gates of this many case pairs.
  void share_false_alarms(double rate, std::size_t pairs);

  /// The names of the case's gates.
  std::vector<std::string> gates(const Case& subject) const;

  bool is_gated(const Case& subject, const std::string& metric) const;

  /// A gate's own threshold wins; then the last matching case pattern; then the benchmark's.
  double threshold(const Case& subject, const std::string& metric) const;

  /// A series with no rounds yet.
  Series start_series(const Case& subject, const Metric& metric, std::size_t side) const;

  /// Adds a round to the case's series for this metric and side, which it starts if need be.
  void record(const Case& subject, CaseRounds& into, const Metric& metric, std::size_t side, Round round,
              Depth depth = Depth::quick) const;

  /// Whether the series, as it is judged now, is a regression that fails the run.
  bool fails(const std::string& benchmark, const Case& subject, const Series& series) const;

  bool accepts(const std::string& benchmark, const std::string& case_name) const;

 private:
  const Policy& policy_;
  std::vector<Regex> case_patterns_;
  std::vector<Regex> accepted_;
  double rate_ = 0.01;
};

}  // namespace tandem
