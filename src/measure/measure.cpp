#include "measure/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "binary/change/change.hpp"
#include "measure/advice.hpp"
#include "measure/circumstances.hpp"
#include "measure/default_budget.hpp"
#include "measure/progress_meter.hpp"
#include "measure/reach.hpp"
#include "measure/rows.hpp"
#include "metrics/instrument.hpp"
#include "schedule/scheduler.hpp"

namespace tandem {
namespace {

constexpr Seconds unlimited{1e8};

/// One job on its way through the survey, the instruments' passes and the timed rounds.
class Measurement {
 public:
  Measurement(const Job& job, const OnProgress& on_progress)
      : job_(job),
        budget_(job.policy.budget.value_or(
            job.policy.rounds ? unlimited : std::max(traits_of(job.harness).budget, longest_default_budget))),
        longest_budget_(budget_.total()),
        meter_(on_progress, budget_),
        gating_(job.policy),
        instruments_(make_instruments(job)) {}

  void run(Executor& executor) {
    stage_.emplace(job_, executor);
    budget_ = Budget(budget_.total());  // waiting for a device is not measuring
    launcher_.emplace(*stage_, budget_, cores_for_lanes(*stage_));
    if (const auto lanes = launcher_->lanes(); job_.policy.jobs > static_cast<int>(lanes)) {
      notes_.push_back(
          fmt::format("JOBS (--jobs) is {}, but pairs were measured {} at a time, for want of separate cores",
                      *job_.policy.jobs, lanes));
    }
    if (job_.inspector) {
      witness_.emplace(*job_.inspector, job_.sides.size());
    }
    survey_.emplace(*stage_, *launcher_, budget_, on_survey_, witness_ ? &*witness_ : nullptr);
    beside_rounds([&] { survey_->list(); });
    if (witness_) {
      witness_->turn_to(std::nullopt);
    }
    why_no_agent_ = why_no_lockstep(*stage_);
    why_no_agent_ = why_no_agent_.empty() ? launcher_->load_agent() : why_no_agent_;
    beside_rounds([&] { find_changes(); });
    survey_cases([&] { survey_->run_quick(); });
    share_false_alarms();
    if (survey_->deferred_count() > 0) {
      take_timed_rounds({.rank = least_rounds * survey_->patience(), .time = budget_.remaining() / 4});
      if (scheduler_->has_failed_fast()) {
        return;
      }
      survey_cases([&] { survey_->run_deferred(); });
    }
    witness_.reset();
    run_own_passes();
    take_timed_rounds({});
  }

  /// Ends all programs, and puts together what has been found.
  Measured finish() {
    Measured measured{.job = job_, .gating = gating_};
    if (!survey_) {
      return measured;
    }
    std::ranges::move(survey_->take_cases(), std::back_inserter(cases_));
    if (scheduler_) {
      measured.failed_fast = scheduler_->has_failed_fast();
      std::tie(measured.cases, measured.findings) = scheduler_->finish();
    }
    measured.findings.notes = survey_->notes();
    std::move(cases_.begin() + static_cast<std::ptrdiff_t>(scheduled_), cases_.end(),
              std::back_inserter(measured.cases));
    std::ranges::move(survey_->take_unsurveyed(), std::back_inserter(measured.cases));
    std::ranges::stable_sort(measured.cases, {}, &Case::place);
    measured.findings.add({.notes = notes_});
    measured.findings.add({.notes = inspection_.notes});
    measured.unwanted = survey_->unwanted();
    measured.changes = std::move(changes_);
    measured.uncompared = inspection_.uncompared;
    for (const auto& instrument : instruments_) {
      measured.findings.add(instrument->conclude(surveyed(measured.cases)));
    }
    measured.old_side_started = stage_->runners[0] && stage_->runners[0]->has_started();
    measured.measures_process = stage_->traits.measures_process;
    measured.spent = budget_.elapsed();
    survey_.reset();
    launcher_.reset();
    return measured;
  }

 private:
  Surveyed surveyed(std::span<const Case> cases) const {
    return {job_, *stage_, cases, gating_, budget_, on_pass_};
  }

  /// Without a budget from the user, large or slow suites get enough for a verdict, within reason.
  void survey_cases(const std::function<void()>& run) {
    const Seconds started = budget_.elapsed();
    const Seconds one_off_before = one_off_time();
    budget_.grant(longest_budget_);
    run();
    std::ranges::move(survey_->take_cases(), std::back_inserter(cases_));
    inspect_sides();
    const Seconds one_off = one_off_time() - one_off_before;
    survey_time_ += budget_.elapsed() - started - one_off;
    beside_rounds([&] { follow_changes(); });
    if (!job_.policy.budget && !job_.policy.rounds) {
      budget_.grant(
          std::min(default_budget(selector_count(), survey_time_, stage_->traits.budget), longest_budget_));
      budget_.add(one_off);
    }
  }

  Seconds one_off_time() const {
    Seconds time{};
    for (const auto& runner : stage_->runners) {
      time += runner ? runner->one_off_time() : Seconds(0);
    }
    return time;
  }

  std::size_t selector_count() const {
    return std::max<std::size_t>(count_selectors(cases_) + survey_->deferred_count(), 1);
  }

  /// A default budget is sized for the survey and the timed rounds, so other work comes on top.
  void beside_rounds(const std::function<void()>& work) {
    const Seconds started = budget_.elapsed();
    work();
    if (!job_.policy.budget) {
      budget_.add(budget_.elapsed() - started);
    }
  }

  void inspect_sides() {
    inspection_ = witness_ ? witness_->report(cases_) : Inspection();
    for (Case& subject : std::span(cases_).subspan(scheduled_)) {
      for (const auto& [side, why] : inspection_.other_data) {
        subject.sides[side].identical = false;
      }
    }
  }

  const Change& change_of(std::size_t side) {
    auto& change = changes_[side];
    if (!change) {
      change = std::make_shared<Change>(find_change(job_.sides[0].programs, job_.sides[side].programs));
    }
    return *change;
  }

  void find_changes() {
    for (std::size_t side = 1; side < job_.sides.size(); ++side) {
      if (!job_.sides[side].programs.empty() && !job_.sides[side].identical && survey_->has_cases_on(side)) {
        survey_->watch(side, change_of(side).functions);
      }
    }
  }

  /// Finds out which of the cases that have no rounds yet run what has changed on each side.
  void follow_changes() {
    const auto fresh = std::span(cases_).subspan(scheduled_);
    for (std::size_t side = 1; side < job_.sides.size(); ++side) {
      const Side& own = job_.sides[side];
      if (own.programs.empty() || std::ranges::all_of(fresh, [&](const Case& subject) {
            return subject.live_sides().empty() || subject.sides[side].identical;
          })) {
        continue;
      }
      const Change& change = change_of(side);
      const Watching watching = survey_->take_watching(side);
      const auto data = inspection_.other_data.find(side);
      std::string obstacle = data != inspection_.other_data.end() ? data->second : change.unaccounted;
      const Circumstances given = circumstances(false);
      const std::string failure =
          watching.has_failed
              ? no_breakpoints
              : Reach(*launcher_, given, side, change)
                    .trace(fresh, watching.launches, obstacle.empty() && !job_.policy.all_cases);
      obstacle = obstacle.empty() ? failure : obstacle;
      if (!obstacle.empty() && !job_.policy.all_cases) {
        note_once(notes_, "any case may meet the change, because " + obstacle);
      }
    }
    std::size_t first_touched = SIZE_MAX;
    for (const Case& subject : cases_) {
      const bool is_touched = !subject.live_sides().empty() && !subject.meets_no_change();
      first_touched = std::min(first_touched, is_touched ? subject.place : SIZE_MAX);
    }
    for (Case& subject : fresh) {
      subject.follows_change = subject.place >= first_touched;
    }
  }

  Circumstances circumstances(bool solo) const {
    Circumstances given = circumstances_of(*stage_, *survey_, *launcher_, inspection_, solo, why_no_agent_);
    given.selectors = selector_count();
    return given;
  }

  void share_false_alarms() {
    std::size_t pairs = survey_->deferred_count() * (job_.sides.size() - 1);
    for (const Case& subject : cases_) {
      pairs += std::max<std::size_t>(subject.live_sides().size(), 1) - 1;
    }
    gating_.share_false_alarms(job_.policy.false_alarm_rate * survey_->shard_share(), pairs);
  }

  /// Passes are dear, and would find nothing on an identical side.
  void run_own_passes() {
    const bool any_identical = std::ranges::any_of(job_.sides, &Side::identical);
    std::vector<Case> differing = any_identical ? cases_ : std::vector<Case>();
    for (Case& subject : differing) {
      for (SideState& side : subject.sides) {
        side.presence =
            side.identical && side.presence == Presence::present ? Presence::absent : side.presence;
      }
    }
    for (const auto& instrument : instruments_) {
      beside_rounds([&] {
        try {
          instrument->run_own_pass(surveyed(any_identical ? differing : cases_));
        } catch (const OutOfTime&) {
          note_once(notes_, "the budget ran out before every metric was measured");
        }
      });
    }
  }

  void take_timed_rounds(Extent extent) {
    std::vector<Rider*> riders;
    bool solo = false;
    for (const auto& instrument : instruments_) {
      if (instrument->rides_along()) {
        riders.push_back(instrument.get());
        solo |= instrument->needs_solo_launches();
      }
    }
    launcher_->set_riders(riders);
    if (!scheduler_) {
      Circumstances given = circumstances(solo);
      given.has_riders = !riders.empty();
      scheduler_.emplace(std::move(given), gating_);
    }
    scheduler_->set_budget(budget_.total());
    scheduler_->add({cases_.begin() + static_cast<std::ptrdiff_t>(std::exchange(scheduled_, cases_.size())),
                     cases_.end()});
    meter_.resume_rounds();
    scheduler_->run(*launcher_, extent,
                    [&] { meter_.show_rounds(*scheduler_, survey_->deferred_count(), survey_->patience()); });
    launcher_->set_riders({});
  }

  const Job& job_;
  Budget budget_;
  Seconds longest_budget_;
  Seconds survey_time_{};
  ProgressMeter meter_;
  OnProgress on_survey_ = [this](const Progress& progress) { meter_.show_survey(progress); };
  OnProgress on_pass_ = [this](const Progress& progress) { meter_.show_pass(progress); };
  Gating gating_;
  std::vector<std::unique_ptr<Instrument>> instruments_;
  std::optional<Stage> stage_;
  std::optional<Launcher> launcher_;
  std::optional<Witness> witness_;
  Inspection inspection_;
  std::map<std::size_t, std::shared_ptr<const Change>> changes_;  ///< By side.
  std::optional<Survey> survey_;
  std::optional<Scheduler> scheduler_;
  std::string why_no_agent_;
  std::vector<Case> cases_;    ///< As the survey found them.
  std::size_t scheduled_ = 0;  ///< How many of those the scheduler has.
  std::vector<std::string> notes_;
};

}  // namespace

Results measure(const Job& job, Executor& executor, const OnProgress& on_progress) {
  if (job.sides.size() < 2) {
    throw UsageError("a comparison needs an old side and at least one new side");
  }
  Measurement measurement(job, on_progress);
  Stoppage stoppage;
  try {
    measurement.run(executor);
  } catch (const Interrupted&) {
    stoppage.interrupted = true;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    stoppage.fault = {error.what()};
  }
  const Measured measured = measurement.finish();
  if (measured.cases.empty() && !measured.unwanted.empty() && job.policy.shard.count == 1 &&
      !stoppage.interrupted && !stoppage.fault) {
    return unmeasured(job, Verdict::skipped, {describe_unwanted(job, measured.unwanted)});
  }

  Results results{.benchmarks = {describe_run(job)}, .comparisons = to_rows(measured, stoppage)};
  const bool fault_shown =
      std::any_of(results.comparisons.begin(), results.comparisons.end(), [&](const auto& row) {
        return stoppage.fault && row.failure && row.failure->message == stoppage.fault->message;
      });
  const bool nothing = measured.cases.empty() && job.policy.shard.count == 1 && !stoppage.interrupted;
  if ((stoppage.fault && !fault_shown) || nothing) {
    const auto why =
        stoppage.fault.value_or(Failure{"no case ran; check HARNESS (--harness) and the filter"});
    const auto rows = unmeasured(job, Verdict::error, why).comparisons;
    results.comparisons.insert(results.comparisons.end(), rows.begin(), rows.end());
  }
  BenchmarkRun& run = results.benchmarks[0];
  run.spent = measured.spent;
  run.interrupted = stoppage.interrupted;
  for (const auto& notes : {measured.findings.notes, executor.notes()}) {
    run.notes.insert(run.notes.end(), notes.begin(), notes.end());
  }
  std::ranges::copy(measured.uncompared, std::back_inserter(run.uncompared));
  if (!stoppage.interrupted && !stoppage.fault) {
    add_uncompared_row(measured, results);
    note_once(run.notes, advise_on_undecided(measured, results.comparisons));
  }
  return results;
}

Results unmeasured(const Job& job, Verdict verdict, const Failure& why) {
  Results results{.benchmarks = {describe_run(job)}};
  for (std::size_t side = 1; side < std::max<std::size_t>(job.sides.size(), 2); ++side) {
    Comparison& row = results.comparisons.emplace_back(blank_row(job, job.name, side));
    row.verdict = verdict;
    if (verdict == Verdict::error) {
      row.failure = why;
    } else {
      row.notes = {why.message};
    }
    decide_failure(row, job.policy);
  }
  return results;
}

}  // namespace tandem
