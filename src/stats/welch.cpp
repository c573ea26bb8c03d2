#include "stats/welch.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace tandem {

Summary summarise(std::span<const double> values) {
  // Welford's update: exact for equal values, which a sum of squares is not.
  Summary summary;
  double squares = 0;
  for (const double value : values) {
    const double step = value - summary.mean;
    summary.mean += step / static_cast<double>(++summary.count);
    squares += step * (value - summary.mean);
  }
  summary.deviation = summary.count > 1 ? std::sqrt(squares / static_cast<double>(summary.count - 1)) : 0;
  return summary;
}

MeanDifference welch_interval(const Summary& first, const Summary& second, double level) {
  const auto error_of = [](const Summary& s) {
    return s.deviation / std::sqrt(static_cast<double>(s.count));
  };
  const double difference = second.mean - first.mean;
  const double error = std::hypot(error_of(first), error_of(second));
  if (error == 0) {
    return {difference, difference};
  }
  if (!std::isfinite(error)) {
    return {-HUGE_VAL, HUGE_VAL};
  }
  // Welch and Satterthwaite's degrees of freedom, in shares of the variance so that nothing overflows.
  const auto term = [&](const Summary& s) {
    return std::pow(error_of(s) / error, 4) / static_cast<double>(s.count - 1);
  };
  const boost::math::students_t student(1 / (term(first) + term(second)));
  const double half_width = error * boost::math::quantile(boost::math::complement(student, level / 2));
  return {difference - half_width, difference + half_width};
}

}  // namespace tandem
