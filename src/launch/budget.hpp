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
  explicit Budget(Seconds total) : total_(total) {}

  Seconds elapsed() const { return std::chrono::steady_clock::now() - started_; }
  Seconds total() const { return total_; }
  Seconds remaining() const { return std::max(total_ - elapsed(), Seconds(0)); }
  void set_total(Seconds total) { total_ = total; }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Seconds total_;
};

}  // namespace tandem
