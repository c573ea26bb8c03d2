#include "measure/progress_meter.hpp"

#include "schedule/scheduler.hpp"

namespace tandem {

void ProgressMeter::show_rounds(const Scheduler& scheduler, std::size_t deferred, Seconds patience) {
  if (!on_progress_) {
    return;
  }
  time_in_rounds_ = budget_.elapsed() - rounds_began_;
  const Workload work = scheduler.workload();
  const Seconds for_deferred = 2 * least_rounds * patience * deferred;
  const Seconds left = countdown_.left(time_in_rounds_, work.done, work.left) + for_deferred;
  after_last_round_ = {.cases = work.cases + deferred,
                       .decided = work.decided,
                       .elapsed = budget_.elapsed(),
                       .left = std::min(left, budget_.remaining()),
                       .standings = scheduler.standings()};
  on_progress_(*after_last_round_);
}

void ProgressMeter::show_survey(const Progress& progress) const {
  if (on_progress_) {
    Progress shown = after_last_round_.value_or(progress);
    shown.elapsed = progress.elapsed;
    on_progress_(shown);
  }
}

void ProgressMeter::show_pass(Progress progress) const {
  if (on_progress_) {
    progress.standings = after_last_round_.value_or(progress).standings;
    on_progress_(progress);
  }
}

}  // namespace tandem
