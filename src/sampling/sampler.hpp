#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "sampling/case.hpp"

namespace tandem {

/// Which other cases may run in a case's launch.
enum class Company { any, none, predecessors };

/// A stretch of a case's predecessors, by how many places they lie before it. The first case always runs too.
struct Stretch {
  std::size_t nearest = 1;
  std::size_t farthest = 1;

  std::size_t size() const { return farthest - nearest + 1; }
  bool operator==(const Stretch&) const = default;
};

/// How one round is taken.
struct Pace {
  Schedule schedule = Schedule::turns;
  /// In lockstep, the sides meet at each reading of the CPU clock and run the same number of iterations.
  /// Otherwise they meet between cases.
  bool steered = false;
  /// In lockstep, how long a side keeps the core, or all cores if it is not pinned. Without slices it keeps
  /// them for a whole case, and is timed on the real clocks.
  Seconds slice{};
  double crowding = 1;    ///< How many threads take their slices on each core, or 1 if fewer.
  bool pinned = false;    ///< Whatever waits or uses threads keeps all its cores instead.
  bool parallel = false;  ///< Other pairs may be measured at the same time.
  bool bare = false;      ///< The agent is not loaded at all.
  /// A harness that sizes its samples by the steady clock may be told a faster one.
  bool fast_clock = false;
  Company company = Company::any;
  std::optional<Stretch> stretch;  ///< Of its predecessors, only these run.
  bool only_untouched = false;     ///< Or only those that meet no change.
  int layout = 0;                  ///< From 1, or 0 for the programs as built.
  int repetitions = 1;
  std::optional<Seconds> sample_time;      ///< Of each repetition.
  std::optional<std::int64_t> iterations;  ///< Exactly this many, in one go; beats `sample_time`.

  /// Whether the agent ends a launch at the case in which its sides fall out of step.
  bool stops_astray() const { return steered || (!pinned && slice > Seconds(0)); }

  bool operator==(const Pace&) const = default;
};

/// One launch's worth of cases, to be run the same way on each side.
struct Batch {
  std::vector<std::string> selectors;  ///< In the program's order. An empty one runs everything.
  Order sides;
  Pace pace;
  std::optional<Seconds> expected;  ///< How long one side's launch should take; unknown in the survey.
  std::uint64_t seed = 0;           ///< Decides where the stack and the heap start.
};

/// What one side said about a batch.
class Outcome {
 public:
  std::map<std::string, Failure> failures;  ///< By selector.
  Failure last_launch;                      ///< Its command and output, for failures found later.
  bool matched_nothing = false;             ///< The harness knows none of the selectors.
  std::size_t crashes_explained = 0;        ///< By a case that only skips, and so is no failure.
  bool timed_out = false;

  void add(Sighting sighting);
  std::span<Sighting> sightings() { return sightings_; }
  Sighting* find(const std::string& name);

  /// Why the launch that ran this selector failed, or null.
  const Failure* failure_of(const std::string& selector) const;

 private:
  std::vector<Sighting> sightings_;
  std::unordered_map<std::string, std::size_t> places_;
};

/// Why sides that ran at the same time gave no round.
enum class Trouble {
  collides,  ///< A guard tripped.
  no_agent,  ///< The agent did not load, or saw no clock being read.
  threads,   ///< Another thread or process did some of the work.
  deaf,      ///< The program blocks or uses the signal that ends a slice.
  waits,     ///< It slept or blocked while it was timed.
  strays,    ///< The sides did not read their clocks alike.
  fails,     ///< It crashed, hung or reported an error; the side's outcome says how.
};

/// What became of a batch.
struct Taken {
  std::vector<Outcome> outcomes;  ///< One for each of the job's sides.
  std::optional<Trouble> trouble;
  /// The place of the selector that made the trouble, if that is known. Those before it have sound results.
  std::optional<std::size_t> culprit;
  bool out_of_time = false;   ///< The round is unfinished, but failures in it count.
  std::string why_no_layout;  ///< If set, the layout could not be linked, and nothing ran.
  Seconds spent{};
};

/// Takes rounds, on several lanes at once if their pace allows it.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// The lane must be free, and so must all others unless the batch's pace is parallel.
  virtual void start(std::size_t lane, const Batch& batch) = 0;

  /// Waits for one of the started batches, and returns its lane too.
  virtual std::pair<std::size_t, Taken> await() = 0;
};

/// Takes over what a side's launch said about a case: that it is missing, failed or was skipped.
/// Returns the sighting if it holds a measurement.
Sighting* check_presence(const Case& subject, SideState& state, Outcome& outcome);

}  // namespace tandem
