#pragma once

#include <cstdint>
#include <span>

namespace tandem {

/// A sample of independent values, by its mean and standard deviation.
struct Summary {
  double mean = 0;
  double deviation = 0;  ///< Zero for a single value.
  std::int64_t count = 0;

  Summary times(double factor) const { return {mean * factor, deviation * factor, count}; }
};

/// Needs a value.
Summary summarise(std::span<const double> values);

/// Bounds on a difference of means.
struct MeanDifference {
  double low = 0;
  double high = 0;
};

/// Welch's (1947) interval for second.mean - first.mean, which misses with probability `level` if the values
/// are independent and roughly normal, whatever their variances. Needs two values in each sample.
MeanDifference welch_interval(const Summary& first, const Summary& second, double level);

}  // namespace tandem
