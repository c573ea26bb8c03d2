#pragma once

#include <map>

#include "sampling/series.hpp"

namespace tandem {

/// What measuring found out about one case.
struct CaseFindings {
  std::vector<Series> series;  ///< Judged.
  Seconds spent{};
  Schedule schedule = Schedule::turns;
  std::string schedule_reason;
  bool after_predecessors = false;
  std::vector<std::string> notes;
  std::map<std::string, std::vector<std::string>> metric_notes;
  /// Why a metric has no trustworthy value here, and what to do. If it is a gate, that is an error.
  std::map<std::string, Failure> unmeasurable;
};

/// What the timed rounds or an instrument found out.
struct Findings {
  std::map<std::string, CaseFindings> cases;  ///< By name.
  std::vector<std::string> notes;             ///< On the whole run.

  /// Adds what an instrument found. The schedules stay as they are.
  void add(Findings&& more);
};

}  // namespace tandem
