#pragma once

#include "agent/protocol.hpp"
#include "launch/attempt.hpp"

namespace tandem {

/// What the agent does to the steady clock of a harness that sizes its samples by it.
struct Clockwork {
  int rate = 1;                                       ///< It runs this many times too fast.
  Seconds hurried_sample = Request().hurried_sample;  ///< On the true clock.
};

Clockwork clockwork_for(const Pace& pace, const Traits& traits);

/// The value of Orders::hurry.
std::int64_t hurry_for(const Pace& pace, const Traits& traits);

/// What the agent is to do in a batch whose launches end after `timeout`.
agent::Orders lockstep_orders(const Batch& batch, const Traits& traits, Seconds timeout);

/// What one side of a launch in lockstep left behind.
struct SeatReport {
  Ending ending = Ending::exited;
  std::optional<Failure> failure;
  Usage usage;
};

/// Holds what the harnesses reported, which is in the outcomes, against what the agent saw. Sets the trouble
/// and the culprit unless every selector gave a sound round, and what the board tells of each case's cost.
/// The reports are in the order of the batch's sides.
void audit_lockstep(const agent::Board& board, const Batch& batch, const Traits& traits,
                    std::span<const SeatReport> reports, Taken& taken);

}  // namespace tandem
