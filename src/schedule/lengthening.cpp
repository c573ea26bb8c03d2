#include "schedule/lengthening.hpp"

#include <cmath>
#include <utility>

namespace tandem {
namespace {

constexpr double lengthening_step = 4;
constexpr double most_lengthening = 16;

/// A price from a few rounds is often this far off.
constexpr double doubt_in_price = 2.5;

}  // namespace

// A try may fail by chance. Each further one throws away more rounds, and so waits for worse noise.
bool Lengthening::add(Sightings sides) {
  const auto noise = gauge_.add(sides, rounds_to_tell_noise << 2 * failed_tries_);
  if (!noise) {
    return false;
  }
  if (noise->price > doubt_in_price * std::exchange(earlier_price_, std::nullopt).value_or(noise->price)) {
    factor_ /= lengthening_step;
    ++failed_tries_;
    return false;
  }
  if (factor_ == most_lengthening || !noise->is_intolerable(threshold_ * std::pow(1.5, failed_tries_))) {
    return false;
  }
  earlier_price_ = noise->price;
  factor_ *= lengthening_step;
  return true;
}

}  // namespace tandem
