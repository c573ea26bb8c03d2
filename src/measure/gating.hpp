#pragma once

#include "measure/subject.hpp"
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
  std::vector<std::string> gates(const Subject& subject) const;

  bool is_gated(const Subject& subject, const std::string& metric) const;

  /// A gate's own threshold wins; then the last matching case pattern; then the benchmark's.
  double threshold(const Subject& subject, const std::string& metric) const;

  /// Adds a round to the case's series for this metric and side, which it starts if need be.
  void record(const Subject& subject, Case& into, const Metric& metric, std::size_t side, Round round,
              Depth depth = Depth::quick) const;

  bool accepts(const std::string& benchmark, const std::string& case_name) const;

 private:
  const Policy& policy_;
  std::vector<Regex> case_patterns_;
  std::vector<Regex> accepted_;
  double rate_ = 0.01;
};

}  // namespace tandem
