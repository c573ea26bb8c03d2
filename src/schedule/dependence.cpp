#include "schedule/dependence.hpp"

#include <algorithm>

namespace tandem {
namespace {

/// Cold caches and a busy machine stay below this.
constexpr double telling_ratio = 2.5;

/// Threads that share data differ up to eightfold with the cores that a virtual machine's host gives them.
constexpr double telling_ratio_of_threads = 20;

/// A few predecessors do as well as all if the readings are this close, which is half way to telling.
constexpr double like_ratio = 1.58;

/// With fewer predecessors, it is not worth looking for those that are needed.
constexpr std::size_t least_to_search = 8;

/// A short sample may be spent on touching fresh memory, which earlier cases would have left in the heap.
constexpr Seconds warm_sample{0.03};

/// On a crowded machine, one probe in three is interrupted.
constexpr int most_retakes = 8;

/// A deferred case took at least a second after its predecessors.
constexpr Seconds telling_speed{1 / telling_ratio};

/// A busy machine stretches the wall time of a short run at will, so CPU time is taken where it will do.
std::vector<double> readings_of(Sightings sides) {
  std::vector<double> readings;
  for (const Sighting* side : sides) {
    const CaseObservation& seen = side->observation;
    const auto cpu = needs_wall_time(seen) ? std::nullopt : value_of(seen, "cpu-time");
    readings.push_back(cpu ? *cpu : value_of(seen, seen.samples[0].metric.name).value_or(0));
  }
  return readings;
}

/// A harness ends a sample that lost its core for long, however little it has done. Its CPU time is then
/// mostly that of the interruption.
bool was_cut_short(const Sighting* side) {
  constexpr Seconds least_work{100e-6};
  const double wall = value_of(side->observation, "time").value_or(0);
  const double cpu = value_of(side->observation, "cpu-time").value_or(wall);
  return !needs_wall_time(side->observation) && 2 * cpu < wall &&
         sample_length(*side) * (cpu / wall) < least_work;
}

}  // namespace

Dependence::Dependence(Sightings first, std::size_t place, bool deferred, int odd_readings)
    : ratio_(first[0]->observation.timing == Timing::threads ? telling_ratio_of_threads : telling_ratio),
      reference_(readings_of(first)),
      place_(place),
      odd_readings_left_(odd_readings),
      sleeps_(std::ranges::all_of(first, was_cut_short)) {
  if (deferred) {
    const bool is_quick_alone =
        std::ranges::all_of(first, [](const Sighting* side) { return side->cost < telling_speed; });
    state_ = is_quick_alone ? State::to_run_after : State::independent;
  }
}

bool Dependence::differs(const std::vector<double>& readings, double ratio) const {
  return !std::ranges::equal(readings, reference_,
                             [&](double a, double b) { return std::max(a, b) <= ratio * std::min(a, b); });
}

std::optional<Company> Dependence::probe() const {
  if (state_ == State::to_run_alone || state_ == State::to_run_longer) {
    return Company::none;
  }
  const bool is_after =
      state_ == State::to_run_after || state_ == State::to_run_after_few || only_untouched();
  return is_after ? std::optional(Company::predecessors) : std::nullopt;
}

std::optional<Seconds> Dependence::sample_time() const {
  return state_ == State::to_run_longer ? std::optional(warm_sample) : std::nullopt;
}

void Dependence::watch(Sightings sides) {
  if (state_ == State::watched && is_odd(readings_of(sides)) && --odd_readings_left_ == 0) {
    state_ = State::to_run_alone;
  }
}

bool Dependence::may_explain_failure() {
  failed_ = state_ == State::watched;
  state_ = failed_ ? State::to_run_alone : state_;
  return failed_;
}

void Dependence::halve(Stretch stretch) {
  const std::size_t middle = stretch.nearest + stretch.size() / 2;
  untried_.clear();
  if (stretch.size() > 1) {
    untried_ = {{middle, stretch.farthest}, {stretch.nearest, middle - 1}};
  }
}

/// A cold start slows only the short sample, so the two must differ from the survey in the same way.
void Dependence::learn_from_longer(const std::vector<double>& readings, bool meets_no_change) {
  const std::vector<double> brief = first_alone_.value_or(readings);
  std::vector<double> nearer = readings;
  for (std::size_t side = 0; side < std::min(nearer.size(), reference_.size()); ++side) {
    const auto [low, high] = std::minmax(brief[side], readings[side]);
    nearer[side] = std::clamp(reference_[side], low, high);
  }
  if (!is_odd(nearer)) {
    state_ = State::independent;
  } else if (meets_no_change) {
    state_ = State::to_run_after_untouched;
  } else {
    state_ = State::to_run_after;
    reference_ = brief;
  }
}

void Dependence::learn(Sightings sides, bool meets_no_change) {
  if (!sleeps_ && std::ranges::any_of(sides, was_cut_short) && ++retakes_ <= most_retakes) {
    return;
  }
  retakes_ = 0;
  const std::vector<double> readings = readings_of(sides);
  if (state_ == State::to_run_after_few) {
    // The last run is with the stretch that is kept, because the rounds start from it.
    if (untried_.empty()) {
      state_ = sides.empty() ? State::independent : State::dependent;
    } else if (differs(readings, like_ratio)) {
      untried_.pop_back();
    } else {
      halve(enough_.emplace(untried_.back()));
    }
    return;
  }
  if (state_ == State::to_run_longer) {
    learn_from_longer(readings, meets_no_change);
    return;
  }
  if (only_untouched()) {
    // What these leave behind is the same on all sides, and so can hide no change.
    state_ = differs(readings, like_ratio) ? State::to_run_after : State::independent;
    reference_ = first_alone_.value_or(readings);
    return;
  }
  if (state_ == State::to_run_alone) {
    const bool repeats = failed_ ? sides.empty() : is_odd(readings);
    if (repeats && !sides.empty() && !first_alone_) {
      first_alone_ = readings;
      state_ = State::to_run_longer;
      return;
    }
    state_ = repeats ? State::to_run_after : State::independent;
  } else if (sides.empty() || !is_odd(readings)) {
    state_ = State::independent;
  } else if (--comparisons_left_ > 0 && !failed_) {
    state_ = State::to_run_alone;
  } else if (place_ < least_to_search) {
    state_ = State::dependent;
  } else {
    halve({1, place_});
    untried_.push_back({1, 1});
    state_ = State::to_run_after_few;
  }
  reference_ = readings;
}

}  // namespace tandem
