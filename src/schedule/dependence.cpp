#include "schedule/dependence.hpp"

#include <algorithm>

namespace tandem {
namespace {

/// Cold caches and a busy machine stay below this.
constexpr double telling_ratio = 2.5;

/// A deferred case took at least a second after its predecessors.
constexpr Seconds telling_speed{1 / telling_ratio};

std::vector<double> readings_of(Sightings sides) {
  std::vector<double> readings;
  for (const Sighting* side : sides) {
    readings.push_back(value_of(side->observation, side->observation.samples[0].metric.name).value_or(0));
  }
  return readings;
}

bool differ(const std::vector<double>& these, const std::vector<double>& those) {
  return !std::ranges::equal(
      these, those, [](double a, double b) { return std::max(a, b) <= telling_ratio * std::min(a, b); });
}

}  // namespace

Dependence::Dependence(Sightings first, bool deferred, int odd_readings)
    : reference_(readings_of(first)), odd_readings_left_(odd_readings) {
  if (deferred) {
    const bool is_quick_alone =
        std::ranges::all_of(first, [](const Sighting* side) { return side->cost < telling_speed; });
    state_ = is_quick_alone ? State::to_run_after : State::independent;
  }
}

std::optional<Company> Dependence::probe() const {
  if (state_ == State::to_run_alone) {
    return Company::none;
  }
  return state_ == State::to_run_after ? std::optional(Company::predecessors) : std::nullopt;
}

void Dependence::watch(Sightings sides) {
  if (state_ == State::watched && differ(readings_of(sides), reference_) && --odd_readings_left_ == 0) {
    state_ = State::to_run_alone;
  }
}

bool Dependence::may_explain_failure() {
  failed_ = state_ == State::watched;
  state_ = failed_ ? State::to_run_alone : state_;
  return failed_;
}

void Dependence::learn(Sightings sides) {
  const std::vector<double> readings = readings_of(sides);
  if (state_ == State::to_run_alone) {
    const bool repeats = failed_ ? sides.empty() : differ(readings, reference_);
    state_ = repeats ? State::to_run_after : State::independent;
  } else if (sides.empty() || !differ(readings, reference_)) {
    state_ = State::independent;
  } else {
    state_ = --comparisons_left_ > 0 && !failed_ ? State::to_run_alone : State::dependent;
  }
  reference_ = readings;
}

}  // namespace tandem
