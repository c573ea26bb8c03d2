#pragma once

#include <optional>

#include "model/command.hpp"

namespace tandem {

/// Turns the scheduler's guesses at the work that is left into a steady estimate of the time.
class Countdown {
 public:
  /// The work done and left is that of all lanes together. `now` counts only the time of the rounds.
  Seconds left(Seconds now, Seconds work_done, Seconds work_left);

 private:
  std::optional<Seconds> estimate_;
  Seconds estimated_at_{};
};

}  // namespace tandem
