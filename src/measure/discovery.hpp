#pragma once

#include "measure/bench.hpp"

namespace tandem {

/// Stages the sides, lists their cases, keeps this shard's and runs each once on each side that has it. Those
/// solo runs warm up, show what is added, removed, skipped or broken, and tell how to schedule the rest.
void discover(Bench& bench);

/// Takes over what a side's launch said about a case: that it is missing, failed or was skipped.
/// Returns the sighting if it holds a measurement.
struct Outcome;
Sighting* check_presence(Subject& subject, std::size_t side, Outcome& outcome);

}  // namespace tandem
