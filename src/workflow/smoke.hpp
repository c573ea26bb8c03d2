#pragma once

#include <string>
#include <vector>

#include "workflow/workshop.hpp"

namespace tandem {

struct SmokeRequest {
  fs::path old_dir;  ///< A build folder of Swift's benchmarks.
  fs::path new_dir;
  std::vector<std::string> levels;  ///< Each has a program bin/Benchmark_<level>.
  int samples = 3;
  JobSettings settings;
};

/// Compares the folders at each level, and leaves a table result_<level> in each. Throws UsageError, before
/// anything is measured, if a program is missing.
Results run_smoke(Workshop& workshop, const SmokeRequest& request);

}  // namespace tandem
