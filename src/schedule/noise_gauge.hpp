#pragma once

#include <optional>
#include <vector>

#include "sampling/activity.hpp"

namespace tandem {

/// How the ratio of the sides' times varied over a few rounds. Ratios are logarithms.
struct Noise {
  double centre = 0;
  double spread = 0;  ///< Of one round.
  double error = 0;   ///< Of the centre.
  Seconds price{};    ///< Of precision: a round's variance times its cost.

  /// Whether clearing the case would take a hundred rounds or more. A change that stands out from the noise
  /// will soon be decided anyway.
  bool is_intolerable(double threshold) const;

  bool hints_at_slowdown(double threshold) const { return centre > threshold / 2 && centre > error; }
};

/// Collects rounds of one kind until they tell their noise.
class NoiseGauge {
 public:
  /// Returns the noise of every `rounds` rounds, and then starts afresh.
  std::optional<Noise> add(Sightings sides, std::size_t rounds);

 private:
  std::vector<double> ratios_;
  Seconds cost_{};
};

inline constexpr std::size_t rounds_to_tell_noise = 8;

}  // namespace tandem
