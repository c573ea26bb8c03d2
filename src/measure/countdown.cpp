#include "measure/countdown.hpp"

#include <algorithm>
#include <cmath>

namespace tandem {

Seconds Countdown::left(Seconds now, Seconds work_done, Seconds work_left) {
  constexpr Seconds least{0.1};
  // The pace so far tells what lanes save, and what links add.
  const Seconds guess = std::max(work_done > Seconds(0) ? work_left * (now / work_done) : work_left, least);
  // A guess follows the last few rounds, so it is averaged over about a fifth of the time so far.
  const Seconds passed = now - estimated_at_;
  const double weight = std::min(passed / std::max(now / 5, least), 1.0);
  const Seconds earlier = std::max(estimate_.value_or(guess) - passed, least);
  estimate_ = estimate_ ? earlier * std::pow(guess / earlier, weight) : guess;
  estimated_at_ = now;
  return *estimate_;
}

}  // namespace tandem
