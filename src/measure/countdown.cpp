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
  // It counts down only as far as the guess, which stands still while the end keeps receding.
  const Seconds last = estimate_.value_or(guess);
  const Seconds earlier = std::max(last - passed, std::min(last, guess));
  estimate_ = earlier * std::pow(guess / earlier, weight);
  estimated_at_ = now;
  return *estimate_;
}

}  // namespace tandem
