#pragma once

#include "model/job.hpp"

namespace tandem {

/// Compares what two separate runs of a harness printed. The job's two sides have the files' names as their
/// `info.command`. Throws UsageError for a gate that no new case has.
Results compare_saved_runs(const Job& job, const Observation& old_cases, const Observation& new_cases);

}  // namespace tandem
