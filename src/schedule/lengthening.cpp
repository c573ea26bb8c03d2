#include "schedule/lengthening.hpp"

#include <cmath>
#include <utility>

#include "stats/estimate.hpp"

namespace tandem {
namespace {

constexpr std::size_t rounds_for_spread = 8;
constexpr double lengthening_step = 4;
constexpr double most_lengthening = 16;

/// In thresholds. With this spread, clearing a case takes about a hundred rounds.
constexpr double intolerable_spread = 2.5;

}  // namespace

bool Lengthening::add(Sightings sides) {
  const double ratio = iteration_time(*sides.back()) / iteration_time(*sides.front());
  if (is_settled_ || !std::isnormal(ratio)) {
    return false;
  }
  ratios_.push_back(std::log(ratio));
  cost_ += sides.front()->cost;
  if (ratios_.size() < rounds_for_spread) {
    return false;
  }
  const Estimate estimate = trimmed_estimate(std::exchange(ratios_, {}));
  const double spread = estimate.standard_error * std::sqrt(rounds_for_spread);
  const Seconds price = spread * spread * std::exchange(cost_, {});
  if (price > std::exchange(earlier_price_, std::nullopt).value_or(price)) {
    factor_ /= lengthening_step;
    is_settled_ = true;
  }
  // A change that stands out from the noise will soon be decided anyway.
  if (is_settled_ || factor_ == most_lengthening ||
      spread < std::max(intolerable_spread * threshold_, std::abs(estimate.centre))) {
    return false;
  }
  earlier_price_ = price;
  factor_ *= lengthening_step;
  return true;
}

}  // namespace tandem
