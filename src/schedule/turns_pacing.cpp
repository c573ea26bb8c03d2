#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "schedule/pacing.hpp"
#include "schedule/thread_slices.hpp"

namespace tandem {
namespace {

/// A quick sample is cut into this many repetitions, so that an interrupt or a page fault spoils only one.
constexpr int quick_repetitions = 5;
constexpr Seconds longest_quick_sample{0.1};
constexpr Seconds shortest_shared_sample{0.005};
constexpr Seconds forced_shared_sample{0.03};
/// In a shorter sample, or the fastest of several, the threads may hardly meet.
constexpr Seconds shortest_threaded_sample{0.002};
constexpr Seconds shortest_unsliced_check{0.01};
constexpr int most_shared_checks = 2;
/// A case that reports its own time may do any amount of work beside it. This much is worth avoiding.
constexpr Seconds dear_untimed_work{0.03};

Seconds cost_of(const Sighting& sighting) { return sighting.cost; }

/// A harness's case takes short samples in turns, and a long sample checks the verdict.
class TurnsPacing : public Pacing {
 public:
  TurnsPacing(const Circumstances& given, Sightings first, std::string reason, bool bare)
      : given_(given),
        reason_(std::move(reason)),
        bare_(bare),
        timing_(first[0]->observation.timing),
        quick_time_(timing_ == Timing::manual ? given.survey_sample_time : given.sample_time),
        threads_(given, first[0]->observation) {
    may_share_ = given.why_no_sharing.empty() && given.traits.short_samples &&
                 value_of(first[0]->observation, "cpu-time") && !needs_wall_time(first[0]->observation) &&
                 (is_asked() || (given.starts_cheaply() && given.traits.prints_on_request &&
                                 obstacle_in_memory(given, first).empty()));
    in_step_ = timing_ == Timing::threads && given.why_no_lockstep.empty() && !bare &&
               obstacle_in_memory(given, first).empty();
    in_slices_ = in_step_;
    if (timing_ == Timing::threads) {
      quick_time_ = std::max(quick_time_, shortest_threaded_sample);
    }
    if (shares()) {
      quick_time_ = std::max(quick_time_, forced_shared_sample);
      reason_ = "a shared core was asked for";
    }
    // A case that fixes its own iterations, or whose one iteration is long, gains nothing from repeating.
    repeats_ = given.traits.repeats && !shares() && timing_ != Timing::threads &&
               longest(first, sample_length) < 6 * quick_time_ &&
               longest(first, iteration_time) < quick_time_ / 2;
    for (const Sighting* side : first) {
      usual_iterations_ = std::max(usual_iterations_, side->observation.iterations.value_or(1));
    }
    observe_activity(first);
    if (shares()) {
      inflation_.add(first, Depth::thorough);
    }
    plan_check(first);
  }

  Pace pace(RoundKind kind) const override {
    Pace pace{.pinned = activity_ == Activity::cpu_bound && !in_step_, .bare = bare_};
    bool shared = shares();
    if (given_.traits.short_samples && kind == RoundKind::quick) {
      pace.repetitions = repeats_ ? quick_repetitions : 1;
      pace.sample_time = quick_time_ / pace.repetitions;
    } else if (given_.traits.short_samples) {
      // Sharing is the more precise, but a dispute is settled in turns, which keep the caches apart.
      shared |= may_share_ && pace.pinned && check_time_ >= shortest_shared_sample &&
                thorough_rounds_ < most_shared_checks;
      pace.sample_time =
          kind == RoundKind::confirmation ? std::min(check_time_, 10 * quick_time_) : check_time_;
    }
    const bool alone = given_.solo || activity_ == Activity::suspect || shared || kind > RoundKind::check;
    pace.schedule = shared ? Schedule::shared : in_step_ ? Schedule::lockstep : Schedule::turns;
    if (in_slices_) {
      threads_.slice(pace, kind, quick_rounds_);
    }
    pace.company = alone ? Company::none : Company::any;
    return pace;
  }

  Decision observe(Sightings sides, RoundKind kind, const Pace& used) override {
    const bool shared = used.schedule == Schedule::shared;
    observe_activity(sides);
    if (shared && !is_asked() && !every_side(sides, is_cpu_bound)) {
      // CPU time cannot see a wait. One may be the kernel's doing, but a second is taken to be the case's.
      may_share_ = may_share_ && !std::exchange(waited_, true);
      return {Decision::Action::discard};
    }
    choose_harness_clock(sides, shared);
    if (!given_.traits.short_samples) {
      return {};
    }
    return kind == RoundKind::quick ? observe_quick(sides, used) : observe_thorough(sides);
  }

  Decision suffer(Trouble trouble) override {
    if (in_slices_ && (trouble == Trouble::strays || trouble == Trouble::deaf)) {
      // The kernel can make any program fall behind now and then.
      in_slices_ = trouble == Trouble::strays && ++strikes_ <= 1 + quick_rounds_ / 64;
      return {in_slices_ ? Decision::Action::discard : Decision::Action::restart};
    }
    const bool shared = shares();
    const bool restarts = shared || std::exchange(in_slices_, false);
    may_share_ = false;
    in_step_ = false;
    reason_ = shared ? describe_trouble(trouble) : reason_;
    return {restarts ? Decision::Action::restart : Decision::Action::discard};
  }

  Terms terms() const override {
    const bool has_company = given_.traits.short_samples && given_.traits.selects && given_.selectors > 1;
    const int confirmations = has_company && !is_slow_ ? 3 : 0;
    return {checks_, confirmations, confirmations, is_diluted() ? inflation_.worst() : 1};
  }

  std::string reason() const override {
    if (in_slices_) {
      return fmt::format("it uses threads, so the sides alternate on all cores, {:g} us at a time",
                         threads_.quick_slice().count() * 1e6);
    }
    return in_step_ ? "it uses threads, so the sides alternate case by case, on wall time with all cores"
                    : reason_;
  }

  double inflation() const override { return is_diluted() ? inflation_.of(0) : 1; }

 private:
  enum class Activity { cpu_bound, suspect, other };

  bool is_asked() const { return given_.policy.schedule == Schedule::shared; }
  bool shares() const { return may_share_ && is_asked(); }
  bool is_diluted() const { return shares() || in_slices_; }

  /// When a launch waited or used threads, only running its cases alone can tell which of them did.
  void observe_activity(Sightings sides) {
    const bool alone = sides[0]->alone || !given_.traits.selects;
    const Seconds cost = longest(sides, cost_of);
    const bool is_dear =
        timing_ == Timing::manual && cost > dear_untimed_work && cost > 10 * longest(sides, sample_length);
    if (is_dear && alone && !has_untimed_work_) {
      has_untimed_work_ = true;
      repeats_ = false;
      quick_time_ *= dear_untimed_work / cost;
    }
    if (every_side(sides, is_cpu_bound) && (alone || !is_dear)) {
      activity_ = Activity::cpu_bound;
    } else if (alone || timing_ == Timing::threads || !given_.starts_cheaply() ||
               !sides[0]->usage.main_thread_cpu) {
      activity_ = Activity::other;
    } else if (activity_ == Activity::cpu_bound) {
      activity_ = Activity::suspect;
    }
  }

  Decision observe_quick(Sightings sides, const Pace& used) {
    if (!used.iterations && is_cut_short(sides, used)) {
      // If that keeps happening, the case has a one-off cost that is longer than a repetition.
      constexpr int most_in_a_row = 3;
      if (++cut_short_ <= most_in_a_row) {
        const bool gives_up = cut_short_ == most_in_a_row && std::exchange(repeats_, false);
        return {gives_up ? Decision::Action::restart : Decision::Action::discard};
      }
    } else {
      cut_short_ = 0;
    }
    for (Sighting* side : sides) {
      keep_steadiest_repetition(side->observation);
    }
    if (!std::exchange(has_rounds_, true)) {
      plan_check(sides);  // the survey's run was cold
    }
    if (in_slices_ && !used.iterations) {
      threads_.learn(sides, *used.sample_time);
    }
    ++quick_rounds_;
    inflation_.add(sides, Depth::quick);
    return {};
  }

  /// Short samples that are far slower than a long one mostly measured a one-off cost, such as filling a
  /// table.
  Decision observe_thorough(Sightings sides) {
    ++thorough_rounds_;
    if (shares()) {
      return {};
    }
    inflation_.add(sides, Depth::thorough);
    if (inflation_.worst() <= 4 || quick_time_ >= longest_quick_sample) {
      return {};
    }
    const Seconds one_off = inflation_.worst() * longest(sides, iteration_time);
    quick_time_ = std::min(std::max(8 * quick_time_, 2 * one_off), longest_quick_sample);
    repeats_ = false;
    has_rounds_ = false;
    quick_rounds_ = 0;  // so that threads look for their iterations again
    inflation_ = {};
    return {Decision::Action::restart, "short samples were mostly warm-up, so longer ones were used"};
  }

  /// A harness that is preempted while it calibrates settles for a few iterations, and then times its own
  /// clock.
  bool is_cut_short(Sightings sides, const Pace& used) const {
    return std::ranges::any_of(sides, [&](const Sighting* side) {
      return sample_length(*side) < *used.sample_time / 2 &&
             side->observation.iterations.value_or(1) * 4 * used.repetitions < usual_iterations_;
    });
  }

  /// A short sample can miss a cost that is paid every few thousand iterations, and can be all warm-up.
  void plan_check(Sightings sides) {
    const Seconds iteration = longest(sides, iteration_time);
    const Seconds sample =
        std::max(sample_length(*sides.back()), quick_time_ / (repeats_ ? quick_repetitions : 1));
    check_time_ = has_untimed_work_ ? 4 * quick_time_ : check_time_for(given_, iteration);
    if (repeats_) {
      check_time_ = std::max(check_time_, 2 * sample);  // the steadiest repetition is never the whole truth
    }
    checks_ = given_.traits.short_samples && check_time_ > std::max(sample, 1.5 * iteration) ? 1 : 0;
    if (in_slices_) {  // threads that keep being stopped may meet less, so slices alone never clear a case
      check_time_ = std::max(check_time_, shortest_unsliced_check);
      checks_ = 1;
    }
    is_slow_ = sample > 4 * given_.startup && checks_ == 0;
  }

  const Circumstances& given_;
  std::string reason_;
  bool bare_;
  Timing timing_;
  Seconds quick_time_;
  ThreadSlices threads_;
  Seconds check_time_{};
  Activity activity_ = Activity::cpu_bound;
  Inflation inflation_;
  bool in_step_ = false;    ///< Both sides are started at once, and take their turns case by case.
  bool in_slices_ = false;  ///< In quick rounds they also take turns within a case.
  bool may_share_ = false;
  bool waited_ = false;  ///< On a shared core.
  bool repeats_ = false;
  bool has_rounds_ = false;
  bool has_untimed_work_ = false;
  bool is_slow_ = false;               ///< It fills a launch by itself.
  std::int64_t usual_iterations_ = 1;  ///< Of the survey's run.
  int cut_short_ = 0;
  int strikes_ = 0;
  int checks_ = 0;
  int quick_rounds_ = 0;
  int thorough_rounds_ = 0;
};

}  // namespace

std::unique_ptr<Pacing> pace_in_turns(const Circumstances& given, Sightings first, std::string reason,
                                      bool bare) {
  return std::make_unique<TurnsPacing>(given, first, std::move(reason), bare);
}

}  // namespace tandem
