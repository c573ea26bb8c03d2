#pragma once

#include <optional>
#include <vector>

#include "sampling/activity.hpp"

namespace tandem {

/// Tries longer samples for a very noisy case, and keeps them if they buy precision more cheaply. They do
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
  std::vector<double> ratios_;            ///< As logarithms, since the last look.
  Seconds cost_{};                        ///< Of those rounds.
  std::optional<Seconds> earlier_price_;  ///< Of precision, at the length before this one.
  bool is_settled_ = false;
};

}  // namespace tandem
