#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "measure/instrument.hpp"

namespace tandem {

/// One launch's worth of cases, to be run the same way on each side.
struct Batch {
  std::vector<std::string> selectors;
  std::optional<Seconds> sample_time;
  int repetitions = 1;
  std::optional<int> core;
  std::optional<Seconds> expected;  ///< How long a launch should take; unknown on the first one.
  std::size_t padding = 0;          ///< Bytes of environment, to vary where the stack lies.
  std::span<Instrument* const> instruments;
};

/// What one side said about a batch.
struct Outcome {
  std::vector<Sighting> sightings;
  std::map<std::string, Failure> failures;  ///< By selector.
  Failure last_launch;                      ///< Its command and output, for failures found later.
  bool matched_nothing = false;             ///< See Trial.
  Seconds busy{};                           ///< Wall time of the launches, less waiting for a core.

  Sighting* find(const std::string& name);
};

/// Runs the batch on one side. If the launch fails, it finds out which selectors are to blame and keeps the
/// results of the others. Throws OutOfTime.
Outcome run_batch(Bench& bench, std::size_t side, const Batch& batch);

/// Runs the batch on these sides at once, on its core. Empty if a guard tripped, or if the program's own
/// output spoilt the results that a guarded harness prints. Throws OutOfTime.
std::vector<Outcome> run_batch_together(Bench& bench, std::span<const std::size_t> sides, const Batch& batch,
                                        bool guarded);

/// Whether a launch that already holds this many selectors, at this cost, has room for one more. Start-up
/// should be a small part of a launch, but the sooner the other side follows, the more noise they share.
bool has_room(const Bench& bench, std::span<const std::string> selectors, Seconds cost);

}  // namespace tandem
