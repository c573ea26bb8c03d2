#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"
#include "model/inspection.hpp"
#include "model/policy.hpp"
#include "model/results.hpp"

namespace tandem {

/// One program to measure: a variant of a declared benchmark, or a command line.
struct Side {
  VariantInfo info;
  std::vector<std::string> launcher;  ///< Words before the program, such as a VM and its options.
  Command command;
  Steps steps;
  fs::path input;  ///< The file that it reads as standard input, if any.
  /// If set, the sides are one program, and this one has the cases in whose names the pattern is found.
  std::string versus;
  /// The program and the project's libraries that it loads, for `code-size` and for staging on a device.
  std::vector<fs::path> artifacts;
  /// The old side has no such benchmark, so the other sides' cases are `added`.
  bool absent = false;
  /// Set when its code is byte for byte that of the first side, and it runs the same way. Its cases
  /// then get only a brief look, unless that surprises or they read other data.
  bool identical = false;
  /// Every program and library of the project that it may run, in the same order on each side. Set only if
  /// the sides differ in nothing but their sources, so that comparing these shows the whole change.
  std::vector<fs::path> programs;

  /// The launcher, then the command.
  Command full_command() const {
    Command full = command;
    full.argv.insert(full.argv.begin(), launcher.begin(), launcher.end());
    return full;
  }
};

/// A user's pattern for a named score, for the `regex` harness.
struct ScorePattern {
  std::string name;
  std::string pattern;
  std::string unit;
  Better better = Better::lower;
};

struct HarnessSettings {
  std::string name = "command";
  std::string filter;  ///< A regular expression searched in case names; empty selects all.
  std::vector<ScorePattern> scores;
  std::vector<std::string> success_patterns;
  std::vector<std::string> failure_patterns;
  std::optional<int> samples;  ///< For each launch, where the harness can take several.
};

/// Which of a benchmark's cases someone wants just now. By default, all.
struct Narrowing {
  std::string pattern;    ///< TANDEM_FILTER, which is searched in "<benchmark>/<case>".
  std::string case_name;  ///< It stands for the cases below it too, as "a" does for "a/1". It must exist.

  bool is_set() const { return !pattern.empty() || !case_name.empty(); }
};

/// Everything needed to measure one benchmark.
struct Job {
  std::string name;
  std::string group;
  std::string config;
  std::vector<Side> sides;  ///< Each after the first is compared with the first.
  HarnessSettings harness;
  Policy policy;
  Narrowing narrowing;
  View view = View::plain;
  std::vector<int> exit_statuses;  ///< Those that mean success. Empty means 0.
  /// For a declared benchmark, the words with which `tandem compare` builds these sides again.
  std::vector<std::string> declared_as;
  std::string device;                 ///< A device URL; empty for this machine.
  std::vector<std::string> emulator;  ///< CMAKE_CROSSCOMPILING_EMULATOR, used when there is no device.
  /// The compiler and flags that build programs for the device; may be empty.
  std::vector<std::string> device_compiler;
  std::vector<fs::path> data;  ///< Input files and folders to stage on a device.
  fs::path file_size;          ///< A file that each run writes, relative to its working directory.
  std::string gc_log;          ///< "dart", "jvm", "auto" (from the command line) or empty.
  bool cache_counters = false;
  std::vector<std::string> notes;
  /// Each says what part of the difference between the sides cannot be measured, and what to do.
  std::vector<std::string> uncompared;
  std::optional<Inspector> inspector;
  /// Set if the sides differ only in their sources, so that where their code lies is noise. Gives a side's
  /// command in its nth layout, from 1. Throws Error, saying why, if the side cannot be linked again.
  std::function<Command(std::size_t side, int layout)> relink;
  /// Set with Side::programs. Gives the edits that lead from the first side's sources to this one's.
  std::function<std::vector<Edit>(std::size_t side)> edits;
};

inline bool gates_on(const Job& job, std::string_view metric) {
  return std::ranges::find(job.policy.gates, metric, &Gate::metric) != job.policy.gates.end();
}

}  // namespace tandem
