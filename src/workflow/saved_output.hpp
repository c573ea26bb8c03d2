#pragma once

#include <string>

#include "project/job_option.hpp"

namespace tandem {

// A file called "-" is standard input. Both throw UsageError for a missing file or a harness that prints no
// results, and Error if no case is left.

/// The cases of a harness's saved output that pass the filter.
Observation read_saved_output(const HarnessSettings& settings, const std::string& file);

/// Compares two saved outputs, as unpaired samples.
Results diff_saved_outputs(const JobSettings& settings, const std::string& old_file,
                           const std::string& new_file);

}  // namespace tandem
