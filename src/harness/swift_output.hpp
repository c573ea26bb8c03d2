#pragma once

#include <string>

#include "harness/harness.hpp"
#include "model/results.hpp"

namespace tandem {

/// Reads any generation of Swift's benchmark driver: CSV, quantiles, aligned text or JSON lines.
/// A row that summarises its samples gives those it shows: the minimum, the median and the maximum, or the
/// quantiles. If it hides others, its mean and deviation are the metric "mean-time".
Observation read_swift(const Source& source);

enum class WhichSide { old_side, new_side };

/// One side's times as the eight columns of whole microseconds that Swift's compare_perf_tests.py reads.
/// Each round is a sample.
std::string swift_result_table(const Results& results, WhichSide side);

}  // namespace tandem
