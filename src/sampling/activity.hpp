#pragma once

#include <functional>
#include <span>

#include "sampling/case.hpp"

namespace tandem {

/// Wall time, less what the kernel gave to others while the program was ready to run.
Seconds busy_time(const Usage& usage);

/// Whether one thread of one process did all the work. False where the machine cannot tell.
bool is_single_threaded(const Usage& usage);

/// Single-threaded and never waiting: only then does CPU time tell all that a user would wait for.
bool is_cpu_bound(const Usage& usage);

bool needs_wall_time(const CaseObservation& seen);

Seconds iteration_time(const Sighting& sighting);
Seconds sample_length(const Sighting& sighting);

/// One for each live side of a case.
using Sightings = std::span<Sighting* const>;

Seconds longest(Sightings sides, Seconds (*measure)(const Sighting&));

bool every_side(Sightings sides, const std::function<bool(const Usage&)>& test);

/// Sets each side's "time" in one round to the least noisy clock that hides nothing on any of them, so that
/// all sides are read by the same one. For a process, `trust_cpu` false keeps CPU time out of the choice.
void choose_process_clock(Sightings sides, bool trust_cpu, bool shared_core);
void choose_harness_clock(Sightings sides, bool shared_core);

/// Noise only adds time, so the fastest of several short repetitions is the steadiest. If one is far slower
/// than that, all are kept.
void keep_steadiest_repetition(CaseObservation& observation);

/// Null if the case has no values of the metric.
const Sample* sample_of(const CaseObservation& observation, const std::string& metric);

/// The mean of the metric's values; absent if the case has none.
std::optional<double> value_of(const CaseObservation& observation, const std::string& metric);

}  // namespace tandem
