#pragma once

#include <string>

#include "harness/harness.hpp"

namespace tandem {

/// All that schedules may know about the program and the machine.
struct Circumstances {
  std::string benchmark;
  Policy policy;
  Traits traits;
  Seconds startup{};           ///< Of a launch that runs no case.
  Seconds sample_time{0.001};  ///< What quick rounds in turns first ask of a harness with short samples.
  Seconds survey_sample_time{0.001};
  Seconds budget{60};
  std::size_t selectors = 1;
  std::size_t cores = 1;
  std::size_t lanes = 1;        ///< Pairs that can be measured at once.
  int layouts = 0;              ///< The most that a side can be run in; 0 if it cannot be linked again.
  std::string why_no_layouts;   ///< Set once linking has failed.
  bool has_same_code = false;   ///< And data, on all sides, so that none can be luckier in its layout.
  bool has_moves = false;       ///< Some case has moved as built, so a layout may hide a move in another.
  bool solo = false;            ///< A metric needs each launch to run one selector, with its core to itself.
  bool has_riders = false;      ///< Rounds give metrics that the survey did not.
  std::string why_no_sharing;   ///< Empty if two sides may run on one core at the same time.
  std::string why_no_lockstep;  ///< Empty if they may also do so in lockstep.
  std::int64_t memory_bytes = 0;
  std::int64_t shared_cache_bytes = 0;

  /// With a longer start-up, cases are only affordable together.
  bool starts_cheaply() const { return startup <= Seconds(0.02); }
};

}  // namespace tandem
