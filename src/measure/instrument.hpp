#pragma once

#include <memory>
#include <span>
#include <vector>

#include "measure/bench.hpp"

namespace tandem {

/// Adds metrics beside the harness's own: on the timed rounds, or in a pass of its own that cannot disturb
/// them.
class Instrument {
 public:
  virtual ~Instrument() = default;

  /// Called after the cases are known and before the timed rounds. It may call `sample_pass`, or launch sides
  /// itself and add judged series, notes and unmeasurable metrics to the subjects. It may throw OutOfTime.
  virtual void run_own_pass(Bench& /*bench*/) {}

  /// Whether `before` and `after` are called on the timed rounds.
  virtual bool rides_along() const { return false; }

  /// Whether each launch must run one selector, with nothing beside it on its core.
  virtual bool needs_solo_launches() const { return false; }

  virtual void before(Runner& /*runner*/, Launch& /*launch*/) {}

  /// Adds samples to the cases of a launch that succeeded. `Launch::filler` tells that it shared its core.
  /// Throwing Error fails those cases on that side.
  virtual void after(Runner& /*runner*/, const Launch& /*launch*/, Trial& /*trial*/) {}

  /// Called once all rounds are judged, also after an interrupt.
  virtual void conclude(Bench& /*bench*/) {}
};

/// Throws UsageError for a gate that no run of this job could measure.
std::vector<std::unique_ptr<Instrument>> make_instruments(const Job& job);

}  // namespace tandem
