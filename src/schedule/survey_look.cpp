#include "schedule/survey_look.hpp"

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

/// In thresholds. To hide a slowdown in so small a shift, noise must cancel the rest.
constexpr double alike = 0.25;

/// If no more than this share of the cases has shifted that far, about half as many did so downwards.
constexpr double most_noisy_share = 0.08;
constexpr std::size_t least_cases = 40;

}  // namespace

void use_survey_as_look(std::span<Track* const> tracks) {
  std::vector<std::pair<double, Track*>> shifts;
  for (Track* track : tracks) {
    if (const auto shift = track->shift_in_survey()) {
      shifts.emplace_back(*shift, track);
    }
  }
  const auto noisy = std::ranges::count_if(shifts, [](const auto& each) { return each.first >= 1 - alike; });
  if (shifts.size() < least_cases ||
      static_cast<double>(noisy) > most_noisy_share * static_cast<double>(shifts.size())) {
    return;
  }
  for (const auto& [shift, track] : shifts) {
    if (shift < alike) {
      track->take_survey_as_look();
    }
  }
}

std::optional<double> Track::shift_in_survey() {
  if (!subject_.meets_no_change() || !in_lockstep_ || must_be_vetted_ || subject_.deferred ||
      given_.has_riders || given_.policy.rounds || given_.policy.schedule != Schedule::automatic ||
      rounds_.quick > 0) {
    return std::nullopt;
  }
  std::optional<double> most;
  for (const Series& series : rounds_of_survey().series) {
    if (series.gated) {
      most = std::max(most.value_or(0), std::abs(worsening(series.quick, series.rule)));
    }
  }
  return most;
}

CaseRounds Track::rounds_of_survey() {
  std::vector<Sighting> copies;
  for (const Sighting* side : first_sightings()) {
    copies.push_back(*side);
  }
  std::vector<Sighting*> sides(copies.size());
  std::ranges::transform(copies, sides.begin(), [](Sighting& side) { return &side; });
  choose_harness_clock(sides, false);
  CaseRounds rounds;
  record(rounds, sides, subject_.live_sides(), Depth::quick);
  return rounds;
}

void Track::take_survey_as_look() {
  start("its first runs were calm and alike, so it needed no other", false);
  rounds_ = rounds_of_survey();
  for (Series& series : rounds_.series) {
    series.warm_up.reset();
    assess(series, rounds_, {}, Look::last);
  }
  next_.reset();
}

}  // namespace tandem
