#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "launch/case_runner.hpp"
#include "metrics/instrument.hpp"

namespace tandem {

/// One metric of one case, from one side.
struct Reading {
  std::string metric;
  double value = 0;
  double resolution = 0;  ///< A difference this small is no change, and values this small are zero.
  bool scaled = false;    ///< An extrapolation, which is shown and never gated on.
  std::string note;
};

inline constexpr const char* scaled_count_note =
    "scaled by the kernel, which shared the counter, so it is no gate";

/// Rounds of their own for metrics that would disturb the timed ones.
struct Pass {
  std::vector<std::string> metrics;
  /// Throws Unmeasurable, RunFailure and OutOfTime.
  std::function<std::vector<Reading>(std::size_t side, const CaseId&)> take;
  /// The metrics are a whole launch's, so of the cases that share one only the first is measured.
  bool per_launch = false;
  /// Set if readings usually repeat to within this fraction. Those that do are exact, and need one round if
  /// the sides agree and two if not; the others are sampled like time.
  std::optional<double> repeats_within;
};

/// Samples the pass's metrics until they are decided or its part of the budget is spent, and adds them to the
/// findings, also if it throws. `runner` is the one that `take` launches with.
void run_pass(const Surveyed& surveyed, Findings& into, CaseRunner& runner, const Pass& pass);

/// Of these metrics, those that the harness does not report itself.
std::vector<std::string> not_from_harness(const Surveyed& surveyed, std::vector<std::string> metrics);

/// Makes each gate among the metrics an error for every case. The others get one note between them.
void give_up_on(const Surveyed& surveyed, Findings& into, std::span<const std::string> metrics,
                const std::string& why);

/// Adds a note, once, to the rows of one metric of the case.
void note_metric(Findings& into, const Case& subject, const std::string& metric, const std::string& note);

}  // namespace tandem
