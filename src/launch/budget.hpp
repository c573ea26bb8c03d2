#pragma once

#include <algorithm>
#include <chrono>

#include "model/command.hpp"

namespace tandem {

inline constexpr Seconds longest_default_budget{1800};

/// Thrown when a launch cannot start, or was cut short, because the budget is spent.
struct OutOfTime {};

/// The time that one benchmark may take, counted from construction.
class Budget {
 public:
  explicit Budget(Seconds granted) : granted_(granted) {}

  Seconds elapsed() const { return std::chrono::steady_clock::now() - started_; }
  Seconds total() const { return granted_ + added_; }
  Seconds remaining() const { return std::max(total() - elapsed(), Seconds(0)); }

  /// Replaces the first figure, and keeps what has been added.
  void grant(Seconds time) { granted_ = time; }

  /// For work that the grant was not sized for.
  void add(Seconds time) { added_ += time; }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Seconds granted_;
  Seconds added_{};
};

}  // namespace tandem
