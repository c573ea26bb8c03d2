#pragma once

#include "launch/budget.hpp"
#include "measure/countdown.hpp"
#include "model/progress.hpp"

namespace tandem {

class Scheduler;

/// Tells whoever watches how far one job has come.
class ProgressMeter {
 public:
  /// Both must outlive this. Nobody watches if `on_progress` is empty.
  ProgressMeter(const OnProgress& on_progress, const Budget& budget)
      : on_progress_(on_progress), budget_(budget) {}

  /// Timed rounds begin, or go on after other work.
  void resume_rounds() { rounds_began_ = budget_.elapsed() - time_in_rounds_; }

  /// `deferred` cases are yet to be surveyed, since each has outlasted the survey's `patience`.
  void show_rounds(const Scheduler& scheduler, std::size_t deferred, Seconds patience);

  /// What the rounds have reached stays in view while the deferred cases are surveyed.
  void show_survey(const Progress& progress) const;

  /// An instrument's pass has a count of its own, below the verdicts so far.
  void show_pass(Progress progress) const;

 private:
  const OnProgress& on_progress_;
  const Budget& budget_;
  Countdown countdown_;
  Seconds rounds_began_{};  ///< As if there had been no other work since.
  Seconds time_in_rounds_{};
  std::optional<Progress> after_last_round_;
};

}  // namespace tandem
