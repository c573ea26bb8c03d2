#pragma once

#include "model/results.hpp"

namespace tandem {

/// Compares the cases of two separate runs by their means, with Welch's t. `run` gives the policy, and the
/// names of the benchmark and its two variants. Throws UsageError for a gate that no case has.
std::vector<Comparison> compare_unpaired(const BenchmarkRun& run, const Observation& old_cases,
                                         const Observation& new_cases);

}  // namespace tandem
