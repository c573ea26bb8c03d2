#pragma once

#include <vector>

#include "model/results.hpp"

namespace tandem {

/// Which shards of a benchmark a merge expects. One job of a CI matrix sees only its own.
enum class ExpectedShards { all, any };

/// Joins results in the order given. Each shard keeps its own BenchmarkRun, even one with no comparisons, so
/// that a merged file can be merged again. Separate runs that share a name become "a" and "a #2".
///
/// A shard that is missing, repeated, or from another split or commit becomes a failing `error` comparison,
/// so every report and the exit status show it. The comparisons of a repeat are left out.
Results merge_results(std::vector<Results> parts, ExpectedShards expected);

/// Whether merge_results added the row.
bool is_shard_problem(const Comparison& row);

}  // namespace tandem
