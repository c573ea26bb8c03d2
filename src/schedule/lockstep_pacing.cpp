#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "schedule/lengthening.hpp"
#include "schedule/pacing.hpp"

namespace tandem {
namespace {

/// Short slices give both sides the same noise, but each starts with caches that the other has used.
struct Gear {
  Seconds slice;
  Seconds sample;
};

constexpr std::array<Gear, 4> gears{{{Seconds(200e-6), Seconds(0.0015)},
                                     {Seconds(600e-6), Seconds(0.003)},
                                     {Seconds(1800e-6), Seconds(0.007)},
                                     {Seconds(5400e-6), Seconds(0.022)}}};

/// From this gear up, slices are too long to matter to any cache but the last.
constexpr std::size_t thorough_gear = 2;
constexpr double most_inflation = 1.4;
/// Assumed for the shortest slices, since a check that meets a burst of noise shows none.
constexpr double usual_inflation = 1.2;
constexpr Seconds confirmation_time{0.018};
constexpr Seconds dear_set_up{0.015};
constexpr Seconds longest_sample_in_lockstep{0.05};

/// Sides that differ by more than this cannot agree on a number of iterations.
constexpr double most_steered_ratio = 3;

bool is_far_apart(Sightings sides) {
  const Seconds slowest = longest(sides, iteration_time);
  return std::ranges::any_of(
      sides, [&](const Sighting* side) { return most_steered_ratio * iteration_time(*side) < slowest; });
}

/// Whether the case's real time exceeds its CPU time by far more than its launch waited for a core.
bool plainly_waits(const Sighting* side) {
  const auto cpu = value_of(side->observation, "cpu-time");
  const double idle = cpu ? 1 - *cpu / std::max(value_of(side->observation, "time").value_or(0), *cpu) : 0;
  return idle > 0.5 && !is_cpu_bound(side->usage) &&
         idle * sample_length(*side) > side->usage.run_queue.value_or(Seconds(0));
}

/// The sides alternate on one core in short slices, which get longer if they inflate the case.
class LockstepPacing : public Pacing {
 public:
  LockstepPacing(const Circumstances& given, Sightings first, bool steered)
      : given_(given),
        steered_(steered && given.traits.clocking == Clocking::cpu_clock &&
                 first[0]->observation.timing == Timing::usual && !is_far_apart(first)),
        takes_iterations_(steered_ && given.traits.fixed_iterations),
        lengthening_(given.policy.threshold) {
    plan(first);
    // A long sample meets the same noise in a few dozen slices.
    while (given.traits.clocking == Clocking::cpu_clock && gear_ < thorough_gear &&
           natural_sample_ > 40 * gears[gear_ + 1].slice) {
      ++gear_;
    }
    first_gear_ = gear_;
  }

  Pace pace(RoundKind kind) const override {
    const bool quick = kind == RoundKind::quick;
    const bool alone = kind > RoundKind::check || (quick ? is_slow() : given_.starts_cheaply());
    const Seconds thorough_time = kind == RoundKind::confirmation ? confirmation_time : check_time_;
    Pace pace{.schedule = Schedule::lockstep,
              .steered = steered_,
              .slice = quick ? gears[gear_].slice : slice_when_thorough(),
              .pinned = true,
              .parallel = resident_bytes_.value_or(0) <= given_.shared_cache_bytes,
              .fast_clock = quick && !watches_clock_,
              .company = alone ? Company::none : Company::any,
              .sample_time = quick ? quick_time() : std::max(quick_time(), thorough_time)};
    // A harness repeats the set-up at each try for a number of iterations, unless it is given one.
    if (takes_iterations_ && set_up_ > std::max(dear_set_up, 4 * given_.startup)) {
      pace.iterations = static_cast<std::int64_t>(std::ceil(1.4 * *pace.sample_time / iteration_));
      pace.company = Company::none;
    }
    return pace;
  }

  Decision observe(Sightings sides, RoundKind kind, const Pace& used) override {
    choose_harness_clock(sides, true);
    if (rounds_++ == 0) {
      plan(sides);  // the survey's run was cold
    }
    // Only steering tells the costs of a launch's cases apart.
    if ((steered_ || (takes_iterations_ && sides[0]->alone)) && !used.iterations) {
      const Seconds set_up = std::max(sides[0]->cost - 2.5 * sample_length(*sides[0]), Seconds(0));
      set_up_ = std::min(set_up_.value_or(set_up), set_up);
    }
    std::int64_t resident = 0;
    for (const Sighting* side : sides) {
      resident = std::max(resident, side->resident_bytes.value_or(0));
    }
    // What earlier cases of the launch left in memory counts too, so the least is the nearest.
    resident_bytes_ = std::min(resident_bytes_.value_or(resident), resident);
    inflation_.add(sides, kind == RoundKind::quick ? Depth::quick : Depth::thorough);
    if (given_.traits.clocking == Clocking::wall_clock && !watches_clock_ && inflation_.is_deflated()) {
      watches_clock_ = true;
      inflation_.forget_quick_rounds();
      return {Decision::Action::shift};
    }
    return kind == RoundKind::quick ? observe_quick(sides, used) : observe_thorough(sides);
  }

  Decision suffer(Trouble trouble) override {
    // The kernel can make any program wait or fall behind now and then.
    if ((trouble == Trouble::waits || trouble == Trouble::strays) && ++strikes_ <= 1 + rounds_ / 64) {
      return {Decision::Action::discard};
    }
    if (trouble == Trouble::strays && steered_) {
      steered_ = false;
      strikes_ = 0;
      inflation_ = {};
      return {Decision::Action::restart};
    }
    return {Decision::Action::take_turns, describe_trouble(trouble)};
  }

  Terms terms() const override {
    if (is_slow()) {
      return {};
    }
    const bool is_dear = natural_sample_ + given_.startup > Seconds(0.1);
    return {.checks = 1,
            .confirmations = is_dear ? 3 : least_rounds,
            .most_confirmations = is_dear ? 3 : 12,
            .dilution = std::max(is_noisy() ? inflation_.certain() : inflation_.worst(),
                                 gear_ == 0 ? usual_inflation : 1)};
  }

  std::string reason() const override {
    return fmt::format("the sides alternate on one core, {:g} us at a time{}",
                       gears[gear_].slice.count() * 1e6, steered_ ? ", for the same iterations" : "");
  }

  double inflation() const override { return inflation_.of(0); }

 private:
  Decision observe_quick(Sightings sides, const Pace& used) {
    if (!given_.policy.rounds && given_.traits.short_samples && natural_sample_ < quick_time() &&
        lengthening_.add(sides)) {
      // What looked like the cost of short slices may have been this noise, which long ones let in. A trial
      // of layouts keeps its slices, because it allows only for the dilution that it began with.
      gear_ = used.layout == 0 ? first_gear_ : gear_;
      inflation_.forget_quick_rounds();
      return {Decision::Action::shift};
    }
    return shift_if_inflated();
  }

  Decision observe_thorough(Sightings sides) {
    const auto noise = thorough_noise_.add(sides, rounds_to_tell_noise);
    const double threshold = given_.policy.threshold;
    is_unsteady_ |= noise && noise->is_intolerable(threshold) && !noise->hints_at_slowdown(threshold);
    return shift_if_inflated();
  }

  /// Its times vary too much for their medians to tell what slices add.
  bool is_noisy() const { return lengthening_.factor() > 1; }

  /// Noise that changes from one long slice to the next drowns what only such slices could show.
  Seconds slice_when_thorough() const {
    return is_unsteady_ ? gears[std::max(gear_, thorough_gear)].slice : thorough_slice;
  }

  /// Its quick rounds are as thorough as any: long, alone and in long slices.
  bool is_slow() const {
    return gear_ >= thorough_gear && natural_sample_ >= check_time_ && natural_sample_ > given_.startup;
  }

  /// Short samples are the cheapest way to the fewest rounds that a verdict takes, and longer ones to
  /// precision.
  Seconds quick_time() const {
    const bool needs_precision = rounds_ > rounds_to_see_slow_runs + 1 || given_.policy.threshold < 0.04;
    Seconds time = gears[gear_].sample * (needs_precision && gear_ < thorough_gear ? 2 : 1);
    time = std::min(time * lengthening_.factor(), longest_sample_in_lockstep);
    // What looks like a set-up in a case that cannot be steered may be pauses, which grow with the sample.
    while (steered_ && time < std::min(set_up_.value_or(Seconds(0)) / 10, longest_sample_in_lockstep)) {
      time *= 2;
    }
    return std::max(time, given_.sample_time);
  }

  void plan(Sightings sides) {
    const Seconds iteration = longest(sides, iteration_time);
    natural_sample_ =
        sides[0]->observation.timing == Timing::own_length ? longest(sides, sample_length) : iteration;
    iteration_ = std::max(iteration, Seconds(1e-10));
    check_time_ = check_time_for(given_, iteration);
  }

  Decision shift_if_inflated() {
    const double added = inflation_.certain() - 1;
    if (is_noisy() || added <= (gear_ < thorough_gear ? most_inflation - 1 : 1) ||
        gear_ + 1 == gears.size()) {
      return {};
    }
    // What a slice adds is paid once a slice, so the next gear leaves a third of it.
    gear_ = gear_ == 0 && added / 3 > most_inflation - 1 ? 2 : gear_ + 1;
    inflation_.forget_quick_rounds();
    return {Decision::Action::shift};
  }

  const Circumstances& given_;
  bool steered_;
  bool takes_iterations_;
  bool watches_clock_ = false;  ///< It ends sooner if the clock runs faster.
  Lengthening lengthening_;
  NoiseGauge thorough_noise_;
  bool is_unsteady_ = false;  ///< Its thorough rounds were intolerably noisy.
  std::size_t gear_ = 0;
  std::size_t first_gear_ = 0;
  Seconds natural_sample_{};  ///< The shortest that the case can take.
  Seconds iteration_{};
  std::optional<Seconds> set_up_;  ///< Of one side, over all the tries of a round.
  Seconds check_time_{};
  Inflation inflation_;
  std::optional<std::int64_t> resident_bytes_;
  int rounds_ = 0;
  int strikes_ = 0;
};

}  // namespace

bool may_hide_waits(const Circumstances& given, Sightings first) {
  // Exiting is one switch, and the kernel may add a few.
  constexpr int innocent_switches = 4;
  return given.traits.clocking == Clocking::wall_clock && !every_side(first, [&](const Usage& usage) {
           return usage.voluntary_switches <= innocent_switches;
         });
}

std::string obstacle_to_lockstep(const Circumstances& given, Sightings first) {
  const auto is_timed = [&](Timing timing) {
    return std::ranges::any_of(first,
                               [&](const Sighting* side) { return side->observation.timing == timing; });
  };
  if (!given.why_no_lockstep.empty()) {
    return given.why_no_lockstep;
  }
  if (is_timed(Timing::manual)) {
    return "the case reports its own time";
  }
  if (is_timed(Timing::threads)) {
    return describe_trouble(Trouble::threads);
  }
  if (std::ranges::any_of(first, plainly_waits) || may_hide_waits(given, first)) {
    return describe_trouble(Trouble::waits);
  }
  return obstacle_in_memory(given, first);
}

std::unique_ptr<Pacing> pace_in_lockstep(const Circumstances& given, Sightings first, bool steered) {
  return std::make_unique<LockstepPacing>(given, first, steered);
}

}  // namespace tandem
