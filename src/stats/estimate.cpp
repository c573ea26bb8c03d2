#include "stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tandem {
namespace {

/// Taken around the first value, so that equal values give exactly that value.
double mean_of(std::span<const double> values) {
  const auto add_offset = [&](double sum, double value) { return sum + (value - values[0]); };
  return values[0] +
         std::accumulate(values.begin(), values.end(), 0.0, add_offset) / static_cast<double>(values.size());
}

double standard_error_of(std::span<const double> values, std::size_t count) {
  const double mean = mean_of(values);
  const auto add_square = [&](double sum, double value) { return sum + (value - mean) * (value - mean); };
  const double squares = std::accumulate(values.begin(), values.end(), 0.0, add_square);
  return count < 2 ? 0 : std::sqrt(squares / static_cast<double>(count * (count - 1)));
}

}  // namespace

Estimate mean_estimate(std::span<const double> values) {
  return {mean_of(values), standard_error_of(values, values.size()), static_cast<int>(values.size())};
}

Estimate trimmed_estimate(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t cut = values.size() < 7 ? 0 : values.size() / 5;
  const auto kept = std::span(values).subspan(cut, values.size() - 2 * cut);
  for (double& value : values) {
    value = std::clamp(value, kept.front(), kept.back());
  }
  return {mean_of(kept), standard_error_of(values, kept.size()), static_cast<int>(kept.size())};
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace tandem
