#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

enum class Schedule { automatic, turns, shared, lockstep };

/// A metric that can fail the run. All thresholds are fractions: 0.05 is 5%.
struct Gate {
  std::string metric;
  std::optional<double> threshold;
};

/// Replaces the benchmark's threshold for cases whose name the regular expression finds. The last match wins.
struct CaseThreshold {
  std::string pattern;
  double threshold = 0;
};

/// Part `index` (from 1) of `count`.
struct Shard {
  int index = 1;
  int count = 1;
};

inline constexpr int most_jobs = 64;
inline constexpr int least_layouts = 5;
inline constexpr int default_layouts = 64;
inline constexpr int most_layouts = 1000;

/// How one benchmark is sampled and judged.
struct Policy {
  double threshold = 0.05;
  std::vector<Gate> gates;  ///< Empty gates each case's main metric.
  std::vector<CaseThreshold> case_thresholds;
  /// This benchmark's part of the whole run's 1% chance of a false alarm.
  double false_alarm_rate = 0.01;
  std::optional<Seconds> budget;   ///< For the whole benchmark. Unset, it follows the cost of a round.
  std::optional<Seconds> timeout;  ///< For one run. Unset, the harness decides.
  std::optional<int> rounds;       ///< Exactly this many, instead of stopping when certain.
  /// See Rule::resolution. It is not saved.
  std::optional<double> resolution;
  Schedule schedule = Schedule::automatic;
  std::optional<int> core;
  std::optional<int> jobs;        ///< Pairs measured at once. Unset, it follows the machine.
  int layouts = default_layouts;  ///< The most for each side. With 0, programs are judged as built.
  bool together = false;          ///< Cases depend on earlier ones, so every launch runs them all.
  bool all_cases = false;         ///< Those that meet no change are measured in full too.
  std::uint64_t seed = 0;
  Shard shard;
  bool report_only = false;        ///< Regressions are shown and do not fail.
  bool fail_inconclusive = false;  ///< An inconclusive gate fails like a regression.
  bool fail_uncompared = false;    ///< So does a removed case, a broken old side, or having compared nothing.
  bool fail_fast = false;          ///< Measuring ends at the first regression that fails the run.
  /// Regular expressions, searched in "<benchmark>/<case>", for regressions that are intended.
  std::vector<std::string> accepted;
};

}  // namespace tandem
