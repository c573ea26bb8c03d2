#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/change.hpp"
#include "model/error.hpp"
#include "model/observation.hpp"
#include "model/policy.hpp"

namespace tandem {

enum class Verdict { regressed, improved, unchanged, inconclusive, added, removed, skipped, error };

std::string_view to_string(Verdict verdict);

/// One paired measurement.
struct Round {
  double old_value = 0;
  double new_value = 0;
  bool old_first = true;
};

/// Bounds on new/old - 1.
struct Interval {
  double low = 0;
  double high = 0;
};

/// The most that it allows a metric to be worse by; negative for a sure gain.
inline double worst_end(const Interval& interval, Better better) {
  return better == Better::lower ? interval.high : -interval.low;
}

/// Whether all of it lies on the better side of zero.
inline bool is_gain(const Interval& interval, Better better) { return worst_end(interval, better) < 0; }

inline bool excludes_zero(const Interval& interval) { return interval.low * interval.high > 0; }

/// Whether even its worse end is short of the threshold.
inline bool rules_out_regression(const Interval& interval, Better better, double threshold) {
  return worst_end(interval, better) < threshold;
}

/// The interval as it stood after some number of rounds.
struct IntervalStep {
  int rounds = 0;
  Interval interval;
};

/// Why a case has the verdict `error`.
struct Failure {
  std::string message;
  std::string command;  ///< The run that failed, quoted for a shell.
  std::string output;   ///< The tail of what it printed, as raw bytes.

  enum class Limit { none, timeout, budget };
  Limit limit = Limit::none;  ///< The one that ended the run. It is not saved.
  bool in_step = false;       ///< An untimed step failed, or its input, and not the program. It is not saved.
};

/// A function whose cost or code differs between the sides. An absent cost means that the side did not run
/// it, or, if both are absent, that it was not counted.
struct FunctionChange {
  std::string function;
  std::string file;
  int line = 0;
  std::optional<double> old_instructions;  ///< With those of the libraries that it calls.
  std::optional<double> new_instructions;
  bool changed = false;      ///< Its code differs, or the data that it uses.
  std::string changed_data;  ///< The name of that data.
  std::vector<LineRange> changed_lines;
  bool lines_guessed = false;  ///< They are merely the edits that no function is known to hold.

  bool is_counted() const { return old_instructions || new_instructions; }
};

/// What the programs showed as they were built, before other layouts had the last word.
struct AsBuilt {
  Verdict verdict = Verdict::inconclusive;
  std::optional<double> change;
  std::optional<Interval> interval;
};

/// Stands for the case in a row about a program that has several, such as its code size.
inline constexpr std::string_view whole_program = "(whole program)";

/// One metric of one case, on one pair of variants.
struct Comparison {
  std::string benchmark;  ///< The name of a BenchmarkRun.
  std::string case_name;
  std::string old_variant;
  std::string new_variant;
  Metric metric;
  bool gated = true;
  double threshold = 0;
  Verdict verdict = Verdict::inconclusive;
  bool fails = false;     ///< Whether this row fails the run. Reports show it and never work it out.
  bool accepted = false;  ///< A regression, or a case that cannot be compared, was declared intended.
  /// (new - old) / |old|, whichever direction is better. Absent where undefined.
  std::optional<double> change;
  std::optional<Interval> interval;  ///< 95%. Absent while unbounded; a point for an exact metric.
  std::optional<double> old_value;
  std::optional<double> new_value;
  std::vector<Round> rounds;
  std::optional<AsBuilt> as_built;      ///< If set, each of the rounds stands for one layout.
  std::vector<IntervalStep> narrowing;  ///< At most about twenty steps, for plots.
  Schedule schedule = Schedule::turns;
  std::string schedule_reason;
  bool after_predecessors = false;  ///< The case depends on earlier ones, and was measured after them.
  Seconds spent{};
  std::vector<std::string> notes;
  std::string cause;  ///< For an inconclusive row, the note that says why.
  std::string at;     ///< In a scan its parameters, with which the case's name ends. In a history its commit.
  std::optional<Failure> failure;
  std::string reproduce;  ///< A shell command that repeats this comparison.
  std::vector<FunctionChange> functions;
  /// Whether their counts are for one iteration, or else for the whole program. Absent without counts.
  std::optional<bool> functions_per_iteration;
  CaseReach reach;  ///< It is not saved, but goes into `functions` when the row is explained.
};

/// How the reason of a variant begins if it is no commit, but what the user has checked out.
inline constexpr std::string_view working_tree_reason = "the working tree";

/// What one side of a benchmark was.
struct VariantInfo {
  std::string name;
  std::string command;  ///< Quoted for a shell.
  std::string commit;
  std::string reason;  ///< Why that commit was chosen.
  std::string compiler;
  std::string build_type;
};

/// What a benchmark's rows amount to, beyond their verdicts.
enum class View { plain, ranking, scan, history };

std::string_view to_string(View view);

/// One benchmark as it was run: what its comparisons have in common.
struct BenchmarkRun {
  std::string name;  ///< Unique within a run; a benchmark repeated by CONFIGS is "<name>.<config>".
  std::string group;
  std::string config;
  std::string harness;
  std::string device;
  std::vector<VariantInfo> variants;
  Policy policy;
  View view = View::plain;
  /// If it shows what PGO gains: the plain variant, the one with PGO, and perhaps the one with BOLT as well.
  std::vector<std::string> ladder;
  Seconds spent{};
  bool interrupted = false;
  std::vector<std::string> notes;       ///< Such as how the builds' settings differ.
  std::vector<std::string> uncompared;  ///< Parts of the change that could not be measured, and what to do.
};

struct HotBlock {
  std::uint64_t count = 0;
  bool estimated = false;
  std::string dump;
  std::string function;
  std::string block;
  std::string file;
  int line = 0;
  std::string statement;
};

/// A program or library of a BOLT variant. With no function profiled, it was left as PGO made it.
struct BoltedFile {
  std::string file;
  int functions = 0;
  int functions_profiled = 0;
  std::vector<std::string> notes;
};

/// The evidence that a profile-guided variant used its profile.
struct PgoSummary {
  std::string variant;
  std::string profile;
  int functions_applied = 0;
  int files_applied = 0;
  std::vector<std::string> stale;
  std::vector<std::string> untrained;
  std::vector<HotBlock> hot_blocks;  ///< The top few.
  std::vector<BoltedFile> bolted;
};

/// Everything that a report needs.
struct Results {
  std::string run;      ///< Tells one CTest run or invocation from another.
  std::string started;  ///< UTC, as 2026-01-02T03:04:05Z.
  std::map<std::string, std::string> machine;
  std::vector<BenchmarkRun> benchmarks;
  std::vector<Comparison> comparisons;
  std::vector<PgoSummary> pgo;
  bool unfinished = false;  ///< The CTest run had not ended when this was written.
};

/// Regressed or improved.
bool is_move(Verdict verdict);
inline bool has_moved(const Comparison& row) { return is_move(row.verdict); }

/// Adds a note unless it is empty or already there.
void note_once(std::vector<std::string>& notes, const std::string& note);

/// Sets `fails` from the verdict and the policy. A case is `uncompared` if the new side dropped it, or only
/// the old side is broken; that fails only on request.
void decide_failure(Comparison& comparison, const Policy& policy, bool uncompared = false);

/// Whether any gate was measured on two sides.
bool has_compared(const Results& results);

bool is_history(const Results& results);

bool was_interrupted(const Results& results);

/// No comparisons, and rightly so: these are shards to which no case fell.
bool is_empty_shard(const Results& results);

/// Whether the run passes. A failing error wins over a regression. An interrupted run fails, and so does one
/// with no comparisons, unless it is an empty shard.
ExitStatus exit_status(const Results& results);

}  // namespace tandem
