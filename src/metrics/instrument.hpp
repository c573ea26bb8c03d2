#pragma once

#include <memory>
#include <span>
#include <vector>

#include "launch/budget.hpp"
#include "launch/stage.hpp"
#include "model/progress.hpp"
#include "sampling/findings.hpp"
#include "sampling/gating.hpp"

namespace tandem {

/// What an instrument may look at: a job whose cases have been surveyed.
struct Surveyed {
  const Job& job;
  const Stage& stage;
  std::span<const Case> cases;
  const Gating& gating;
  const Budget& budget;
  const OnProgress& on_progress;
};

/// Adds metrics beside the harness's own: on the timed rounds, or in a pass of its own that cannot disturb
/// them.
class Instrument : public Rider {
 public:
  /// Called once all cases are known. It may throw OutOfTime.
  virtual void run_own_pass(const Surveyed& /*surveyed*/) {}

  /// Whether `before` and `after` are called on the timed rounds.
  virtual bool rides_along() const { return false; }

  /// Whether each launch must run one selector, with nothing beside it on its core.
  virtual bool needs_solo_launches() const { return false; }

  /// All that it has found, with its series judged. Called once at the end, also after an interrupt.
  virtual Findings conclude(const Surveyed& /*surveyed*/) { return std::move(found_); }

 protected:
  Findings found_;
};

/// Throws UsageError for a gate that no run of this job could measure.
std::vector<std::unique_ptr<Instrument>> make_instruments(const Job& job);

}  // namespace tandem
