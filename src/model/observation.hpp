#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tandem {

enum class Better { lower, higher };

struct Metric {
  std::string name;
  std::string unit;  ///< Times are always "ns" and sizes "bytes"; a plain count has the unit "count".
  Better better = Better::lower;
  bool exact = false;  ///< Every run gives the same value, so a comparison needs no interval.
};

struct Spread {
  double deviation = 0;
  std::int64_t count = 0;
};

/// The values that one run gave for one metric of one case. All are finite.
struct Sample {
  Metric metric;
  std::vector<double> values;
  std::optional<Spread> spread;  ///< Set when the one value is the mean of values that the harness hides.
};

enum class CaseStatus { measured, skipped, failed };

/// How a case asks to be timed.
enum class Timing {
  usual,       ///< By the harness's clock, for as long as it is asked to run.
  own_length,  ///< It fixes its own iterations, time or repetitions.
  real_time,   ///< It asks for wall time.
  manual,      ///< It reports a time of its own.
  threads,     ///< It runs on several threads, or in a virtual machine that does.
};

/// What one run said about one case.
struct CaseObservation {
  std::string name;      ///< Unique within a run: the second case called "a" is "a #2".
  std::string selector;  ///< What to ask the harness for to run this case again. Cases may share one.
  CaseStatus status = CaseStatus::measured;
  std::string message;  ///< Why it was skipped or failed.
  /// The first is the case's main metric, "time" or "score", which is the default gate.
  std::vector<Sample> samples;
  std::optional<std::int64_t> iterations;  ///< Behind each value, where the harness says.
  bool runs_by_real_time = false;          ///< The harness ends a sample by real time, and not by CPU time.
  int threads = 1;                         ///< That share the iterations.
  Timing timing = Timing::usual;
};

using Observation = std::vector<CaseObservation>;

}  // namespace tandem
