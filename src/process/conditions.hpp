#pragma once

#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// Something about the machine that bears on how noisy it is.
struct Condition {
  std::string name;
  std::string state;
  std::string advice;  ///< Empty if all is well, or if nothing is known.
};

/// The kernel's running totals of processor time, in clock ticks.
struct ProcessorTime {
  double total = 0;
  double stolen = 0;
};

// These only read, and need no root. `root` is where /proc and /sys are found.

ProcessorTime read_processor_time(const fs::path& root = "/");

/// Load, frequency governor, turbo and SMT.
std::vector<Condition> read_conditions(std::size_t cores, const fs::path& root = "/");

Condition steal_between(const ProcessorTime& before, const ProcessorTime& after);

}  // namespace tandem
