#pragma once

#include "launch/budget.hpp"
#include "launch/stage.hpp"
#include "sampling/sampler.hpp"

namespace tandem {

/// One side's launch of a batch, with its time limit and what it means to reach that limit.
struct Attempt {
  std::size_t side = 0;
  std::size_t lane = 0;
  Launch launch;
  Command shown;  ///< As a user would repeat it: without the padding and the agent.
  bool budget_limited = false;
  bool overdue_at_limit = true;  ///< Reaching the limit is a hang, not just the end of the budget.
};

/// What every schedule does before and after a launch.
class Attempts {
 public:
  /// The stage, the budget and the riders must outlive this.
  Attempts(const Stage& stage, const Budget& budget) : stage_(stage), budget_(budget) {}

  void set_riders(std::vector<Rider*> riders) { riders_ = std::move(riders); }
  void set_startup(Seconds startup) { startup_ = startup; }

  /// `request` needs only what is special to the schedule. Throws OutOfTime.
  Attempt prepare(std::size_t side, const Batch& batch, Request request, std::size_t lane) const;

  /// Throws OutOfTime.
  Trial finish(Attempt attempt, Output output) const;

  /// Adds the cases that a launch ran to the outcome, or its failure to each of the selectors.
  /// `busy` is how long it ran, if its wall time does not tell.
  void add(Outcome& outcome, std::span<const std::string> selectors, Trial trial,
           std::optional<Seconds> busy = std::nullopt) const;

 private:
  void limit_to_budget(const Batch& batch, Attempt& attempt) const;

  const Stage& stage_;
  const Budget& budget_;
  std::vector<Rider*> riders_;
  Seconds startup_{};
};

}  // namespace tandem
