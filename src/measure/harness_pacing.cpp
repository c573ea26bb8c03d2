#include <algorithm>
#include <utility>

#include "measure/activity.hpp"
#include "measure/pacing.hpp"

namespace tandem {
namespace {

/// A quick sample is cut into this many repetitions, so that an interrupt or a page fault spoils only one.
constexpr int quick_repetitions = 5;
/// Harnesses overshoot the time asked for by about 40%, so a check runs over 6,000 iterations.
constexpr double check_iterations = 4500;
constexpr Seconds shortest_check{0.003};
constexpr Seconds longest_check{0.1};
constexpr Seconds shortest_shared_sample{0.005};
constexpr Seconds forced_shared_sample{0.03};
/// With a longer start-up, cases are only affordable together.
constexpr Seconds cheap_startup{0.02};
constexpr int most_shared_checks = 2;
constexpr int rounds_to_weigh_schedules = 8;
/// Sharing a core cut the variance of cache-bound cases by 4 to 25 times.
constexpr double shared_variance_gain = 6;

Seconds iteration_time(const Sighting& sighting) {
  return Seconds(value_of(sighting.observation, "time").value_or(0) * 1e-9);
}

Seconds sample_length(const Sighting& sighting) {
  return iteration_time(sighting) * static_cast<double>(sighting.observation.iterations.value_or(1));
}

Seconds longest(Sightings sides, Seconds (*measure)(const Sighting&)) {
  Seconds most{};
  for (const Sighting* side : sides) {
    most = std::max(most, measure(*side));
  }
  return most;
}

/// A harness's case takes short samples in turns, and a long sample checks the verdict. One that is too noisy
/// for that moves to a shared core.
class HarnessPacing : public Pacing {
 public:
  HarnessPacing(const Bench& bench, Subject& subject, Case& progress, bool solo, Sightings first)
      : Pacing(bench, subject, progress, solo), quick_time_(bench.sample_time) {
    observe_activity(first, !bench.traits.selects);
    if (!bench.traits.short_samples || !value_of(first[0]->observation, "cpu-time")) {
      forbid_sharing("the harness takes its own samples and reports no CPU time");
    } else if (!sharing_asked() && first[0]->observation.wall_time_only) {
      forbid_sharing("the case asks for real time");
    } else if (may_share() && sharing_asked()) {
      quick_time_ = std::max(quick_time_, forced_shared_sample);
      set_schedule(Schedule::shared, "a shared core was asked for");
    } else if (bench.startup > cheap_startup || !bench.traits.prints_on_request) {
      forbid_sharing("short samples take turns");
    } else if (may_share()) {
      set_schedule(Schedule::turns, "short samples take turns");
    }
    // A case that fixes its own iterations, or whose one iteration is long, gains nothing from repeating.
    repeats_ = bench.traits.repeats && longest(first, sample_length) < 6 * quick_time_ &&
               longest(first, iteration_time) < quick_time_ / 2;
    for (const Sighting* side : first) {
      usual_iterations_ = std::max(usual_iterations_, side->observation.iterations.value_or(1));
    }
    plan_check(first);
  }

  Pace pace(Depth depth) const override {
    const bool pinned = activity_ == Activity::cpu_bound;
    const bool alone = solo_ || activity_ == Activity::suspect;
    if (!bench_.traits.short_samples) {
      return {.pinned = pinned, .alone = alone};
    }
    if (depth == Depth::thorough) {
      // Sharing is the more precise, but a dispute is settled in turns, which keep the caches apart.
      const bool shared = sharing_asked() ? shares()
                                          : may_share() && pinned && check_time_ >= shortest_shared_sample &&
                                                progress_.thorough_rounds < most_shared_checks;
      return {.shared = shared, .pinned = pinned, .alone = alone || shared, .sample_time = check_time_};
    }
    const int repetitions = repeats_ && !shares() ? quick_repetitions : 1;
    return {shares(), pinned, alone || shares(), repetitions, quick_time_ / repetitions};
  }

  bool observe(Sightings sides, Depth depth, bool alone) override {
    const bool shared = pace(depth).shared;
    observe_activity(sides, alone);
    if (shared && !sharing_asked() && !every_side(sides, is_cpu_bound)) {
      // CPU time cannot see a wait. One may be the kernel's doing, but a second is taken to be the case's.
      if (std::exchange(waited_, true)) {
        forbid_sharing("it waits, so it is compared on wall time");
      }
      return false;
    }
    choose_harness_clock(sides, shared);
    if (!bench_.traits.short_samples) {
      return true;
    }
    if (depth == Depth::thorough) {
      return !lengthen_if_overstated(sides);
    }
    if (is_miscalibrated(sides)) {
      return false;
    }
    for (Sighting* side : sides) {
      keep_steadiest_repetition(side->observation);
    }
    if (progress_.quick_rounds == 0) {
      plan_check(sides);  // the solo run was cold
    }
    track_inflation(sides, shared);
    return !is_time_to_weigh() || !(shares() ? return_if_cheaper() : share_if_cheaper(sides));
  }

 private:
  enum class Activity { cpu_bound, suspect, other };

  /// When a launch waited or used threads, only running its cases alone can tell which of them did.
  void observe_activity(Sightings sides, bool alone) {
    if (every_side(sides, is_cpu_bound)) {
      activity_ = Activity::cpu_bound;
    } else if (alone || bench_.startup > cheap_startup || !sides[0]->usage.main_thread_cpu) {
      activity_ = Activity::other;
    } else if (activity_ == Activity::cpu_bound) {
      activity_ = Activity::suspect;
    }
  }

  /// A harness that is preempted while it calibrates settles for a few iterations, and then times its own
  /// clock.
  /// If that keeps happening, the case has a one-off cost that is longer than a repetition.
  bool is_miscalibrated(Sightings sides) {
    constexpr int most_in_a_row = 3;
    const Pace asked = pace(Depth::quick);
    const bool cut_short = std::any_of(sides.begin(), sides.end(), [&](const Sighting* side) {
      return sample_length(*side) < *asked.sample_time / 2 &&
             side->observation.iterations.value_or(1) * 4 * asked.repetitions < usual_iterations_;
    });
    miscalibrated_ = cut_short ? miscalibrated_ + 1 : 0;
    if (miscalibrated_ == most_in_a_row && repeats_) {
      repeats_ = false;
      progress_.restart();
    }
    return cut_short && miscalibrated_ <= most_in_a_row;
  }

  /// A short sample can miss a cost that is paid every few thousand iterations, and can be all warm-up.
  void plan_check(Sightings sides) {
    const Seconds iteration = longest(sides, iteration_time);
    check_time_ = std::clamp(check_iterations * iteration, shortest_check, longest_check);
    const Seconds sample =
        std::max(sample_length(*sides.back()), pace(Depth::quick).sample_time.value_or(Seconds::max()));
    if (pace(Depth::quick).repetitions > 1) {
      check_time_ = std::max(check_time_, 2 * sample);  // the steadiest repetition is never the whole truth
    }
    progress_.checks = check_time_ > std::max(sample, 1.5 * iteration) ? 1 : 0;
  }

  /// Short samples that are far slower than a long one mostly measured a one-off cost, such as filling a
  /// table.
  bool lengthen_if_overstated(Sightings sides) {
    Seconds overstated{};
    for (std::size_t place = 0; place < sides.size(); ++place) {
      if (const Seconds quick(typical_time(place, false).value_or(0) * 1e-9);
          quick > 4 * iteration_time(*sides[place])) {
        overstated = std::max(overstated, quick);
      }
    }
    if (overstated == Seconds(0) || quick_time_ >= longest_check || shares()) {
      return false;
    }
    quick_time_ = std::min(std::max(8 * quick_time_, 2 * overstated), longest_check);
    repeats_ = false;
    forget_times();
    progress_.restart();
    subject_.note("short samples were mostly warm-up, so longer ones were used");
    return true;
  }

  bool is_time_to_weigh() const {
    const int rounds = progress_.quick_rounds;
    return may_share() && !sharing_asked() && !bench_.job.policy.rounds &&
           rounds >= rounds_to_weigh_schedules && rounds % 4 == 0 && !progress_.series.empty() &&
           progress_.series[0].gated;
  }

  double rounds_in_all() const {
    Rule rule = progress_.series[0].rule;
    rule.dilution = progress_.dilution;
    return rounds_needed(progress_.series[0].quick, rule);
  }

  /// Weighs the rounds that turns still need against starting again on a shared core, which is tried once.
  bool share_if_cheaper(Sightings sides) {
    const double needed = rounds_in_all();
    const Seconds set_up = std::max(subject_.cost - 2 * quick_time_, Seconds(0));
    const Seconds sample = std::max({shortest_shared_sample, quick_time_, set_up / 2});
    const Seconds in_turns = (needed - progress_.quick_rounds) * (subject_.cost + bench_.startup / 3);
    const Seconds on_shared =
        std::max<double>(needed / shared_variance_gain, rounds_to_see_slow_runs) *
        (bench_.startup + set_up + std::max(1.7 * sample, longest(sides, iteration_time)));
    if (turns_ || activity_ != Activity::cpu_bound || in_turns < 2 * on_shared) {
      return false;
    }
    check_fit_to_share(sides);
    if (may_share()) {
      turns_ = {progress_, quick_time_, in_turns};
      quick_time_ = sample;
      set_schedule(Schedule::shared, "in turns it was too noisy to decide soon");
    }
    return shares();
  }

  /// Sharing does not help where the noise comes with each process, such as from where its pages fall in a
  /// cache.
  bool return_if_cheaper() {
    const Seconds on_shared = (rounds_in_all() - progress_.quick_rounds) * (subject_.cost + bench_.startup);
    if (on_shared <= turns_->time_needed) {
      return false;
    }
    set_schedule(Schedule::turns, "sharing a core was tried, and was no quicker");
    turns_->progress.spent = progress_.spent;
    progress_ = std::move(turns_->progress);
    quick_time_ = turns_->quick_time;
    return true;
  }

  /// Where turns stood when the case left them.
  struct Turns {
    Case progress;
    Seconds quick_time;
    Seconds time_needed;
  };

  std::optional<Turns> turns_;
  Activity activity_ = Activity::suspect;
  bool waited_ = false;  ///< On a shared core.
  bool repeats_ = false;
  std::int64_t usual_iterations_ = 1;  ///< Of the solo run.
  int miscalibrated_ = 0;
  Seconds quick_time_;
  Seconds check_time_{};
};

}  // namespace

std::unique_ptr<Pacing> pace_harness(const Bench& bench, Subject& subject, Case& progress, bool solo,
                                     Sightings first) {
  return std::make_unique<HarnessPacing>(bench, subject, progress, solo, first);
}

}  // namespace tandem
