#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

/// A header, then a line for each comparison. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe.
void write_csv(std::ostream& out, const Results& results);

// These two hold the new side's values, for services that chart them over time.

/// Bencher Metric Format. Time is Bencher's own measure "latency".
void write_bencher(std::ostream& out, const Results& results);

/// For github-action-benchmark's customSmallerIsBetter or customBiggerIsBetter. One file has one direction,
/// so metrics with the other are left out.
void write_github_benchmark(std::ostream& out, const Results& results, Better direction);

}  // namespace tandem
