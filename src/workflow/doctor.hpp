#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/conditions.hpp"
#include "workflow/workshop.hpp"

namespace tandem {

/// A loop in the system's shell is branchy like real code, runs in one process, and every machine has it.
std::string busy_loop();

struct DoctorRequest {
  std::string command = busy_loop();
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
