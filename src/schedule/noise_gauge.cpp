#include "schedule/noise_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/estimate.hpp"

namespace tandem {

bool Noise::is_intolerable(double threshold) const {
  constexpr double most_thresholds = 2.5;
  return spread >= std::max(most_thresholds * threshold, std::abs(centre));
}

std::optional<Noise> NoiseGauge::add(Sightings sides, std::size_t rounds) {
  const double ratio = iteration_time(*sides.back()) / iteration_time(*sides.front());
  if (!std::isnormal(ratio)) {
    return std::nullopt;
  }
  ratios_.push_back(std::log(ratio));
  cost_ += sides.front()->cost;
  if (ratios_.size() < rounds) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(ratios_.size());
  const Estimate estimate = trimmed_estimate(std::exchange(ratios_, {}));
  const double spread = estimate.standard_error * std::sqrt(count);
  return Noise{estimate.centre, spread, estimate.standard_error,
               spread * spread * std::exchange(cost_, {}) / count};
}

}  // namespace tandem
