#pragma once

#include <span>
#include <vector>

namespace tandem {

/// A location, its standard error, and the number of values that it effectively rests on.
struct Estimate {
  double centre = 0;
  double standard_error = 0;
  int count = 0;
};

// None of these takes an empty range.

Estimate mean_estimate(std::span<const double> values);

/// The mean without the lowest and highest fifth, with Yuen's (1974) standard error from the winsorised
/// values. Fewer than seven are not trimmed: too few would be left to bound anything.
Estimate trimmed_estimate(std::vector<double> values);

double median(std::vector<double> values);

}  // namespace tandem
