#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace tandem {

/// How one step of a ladder compares with a lower one: the geometric mean over the cases.
struct Gain {
  enum class Sign { better, unproven, worse };

  double change = 0;
  std::optional<Interval> interval;
  Sign sign = Sign::unproven;  ///< Whether the interval excludes zero. No threshold applies.
  std::size_t regressed = 0;   ///< How many single cases did.
};

struct LadderStep {
  std::string variant;
  std::optional<Gain> over_plain;     ///< Absent for the first step.
  std::optional<Gain> over_previous;  ///< Absent for the first two.
  std::optional<double> code_size;    ///< In bytes, of all the programs.
};

/// Plain, PGO, and perhaps PGO with BOLT, over all benchmarks that compare the same variants alike.
struct Ladder {
  Metric metric;
  std::string where;  ///< The configuration and the device, if there are any.
  std::size_t cases = 0;
  std::size_t left_out = 0;  ///< Cases that were not measured on every step.
  std::vector<LadderStep> steps;
  std::size_t worth_shipping = 0;  ///< The highest step that is proven to gain.
};

/// One for each gated metric. An interrupted run has none.
std::vector<Ladder> ladders_of(const Results& results);

}  // namespace tandem
