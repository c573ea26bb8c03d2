// Compiled alone: Boost.Math is slow to compile.
#include "stats/confidence.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>

namespace tandem {

double sequence_multiplier(int count, double level) {
  constexpr double prior_precision = 0.25;
  const double n = count;
  const double r = prior_precision / (prior_precision + n);
  const double q = std::pow(level * level * r, 1 / n);
  return count < 2 || q <= r ? std::numeric_limits<double>::infinity()
                             : std::sqrt((n - 1) * (1 - q) / (q - r));
}

double fixed_multiplier(int count, double level) {
  if (count < 2) {
    return std::numeric_limits<double>::infinity();
  }
  return boost::math::quantile(boost::math::complement(boost::math::students_t(count - 1), level / 2));
}

double evidence_above(std::span<const double> values, double bound, double scale) {
  // The wealth is split over three stakes: bold wins soonest on clean data, timid survives noise.
  constexpr std::array stakes{1.0, 0.7, 0.3};
  std::array wealth{0.5, 0.3, 0.2};
  for (const double value : values) {
    const double outcome = std::clamp((value - bound) / std::max(scale, 1e-12), -1.0, 1.0);
    for (std::size_t i = 0; i < stakes.size(); ++i) {
      wealth[i] = std::min(wealth[i] * (1 + stakes[i] * outcome), 1e300);
    }
  }
  return wealth[0] + wealth[1] + wealth[2];
}

}  // namespace tandem
