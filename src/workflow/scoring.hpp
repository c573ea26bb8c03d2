#pragma once

#include <string>
#include <vector>

#include "workflow/workshop.hpp"

namespace tandem {

struct Score {
  Metric metric;
  double value = 0;  ///< The median of all that the runs gave.
};

/// What became of one case. A launch that gave no case at all has an entry with its selector, or with no
/// name.
struct ScoredCase {
  std::string name;
  CaseStatus status = CaseStatus::measured;
  std::vector<Score> scores;  ///< The main one first. Empty unless it was measured in every run.
  Failure why;                ///< It was skipped or failed.
};

struct Scoring {
  std::vector<ScoredCase> cases;
  std::vector<std::string> notes;
  bool interrupted = false;
};

/// Runs the job's one side `repeat` times. Cases that a harness can select get a launch each, so that a crash
/// costs only its own. Faults and interrupts keep what was finished. Throws UsageError for a senseless job.
Scoring score_job(Workshop& workshop, const Job& job, int repeat);

}  // namespace tandem
