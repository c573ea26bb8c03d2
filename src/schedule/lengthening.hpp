#pragma once

#include "schedule/noise_gauge.hpp"

namespace tandem {

/// Tries longer samples for a very noisy case, and keeps them unless they buy precision more dearly. They pay
/// where a short sample ends before the caches are warm, and not where each process has its own luck.
class Lengthening {
 public:
  explicit Lengthening(double threshold) : threshold_(threshold) {}

  /// For the length of a quick sample.
  double factor() const { return factor_; }

  /// Takes a quick round. Returns true if the samples have just become longer.
  bool add(Sightings sides);

 private:
  double threshold_;
  double factor_ = 1;
  NoiseGauge gauge_;
  std::optional<Seconds> earlier_price_;  ///< At the length before this one.
  int failed_tries_ = 0;
};

}  // namespace tandem
