#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/conditions.hpp"
#include "workflow/workshop.hpp"

namespace tandem {

struct DoctorRequest {
  /// An interpreter's loop is branchy like real code, runs in one process, and every machine has this one.
  std::string command = "sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done'";
  Seconds time_for_a_case{60};
};

/// The command against itself, on one schedule.
struct SelfComparison {
  Comparison row;
  std::optional<double> affordable_threshold;  ///< Absent if too few rounds fit in the time.
};

struct Diagnosis {
  std::vector<Condition> conditions;
  std::vector<SelfComparison> trials;
};

/// Finds what makes this machine noisy, and how noisy. Throws Error if the command fails.
Diagnosis diagnose(Workshop& workshop, const DoctorRequest& request);

}  // namespace tandem
