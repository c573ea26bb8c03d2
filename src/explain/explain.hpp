#pragma once

#include <string>
#include <vector>

#include "explain/blame.hpp"
#include "metrics/profiler.hpp"

namespace tandem {

/// Where the instructions of one case moved, between the first side and another.
struct Explanation {
  /// An `instructions` row that is not a gate, with the functions that changed or moved.
  Comparison instructions;
  /// What to make of it: the likely cause if time moved without instructions, and how to learn more.
  std::vector<std::string> notes;
};

/// Whether profiling can say anything about a change in this metric.
bool is_explainable(const Metric& metric);

/// Why the job's cases cannot be profiled, and what to do instead; absent if they can.
std::optional<std::string> why_not_explained(const Job& job);

/// Explains the rows of one job.
class Explainer {
 public:
  /// The job and the executor must outlive it.
  Explainer(const Job& job, Executor& executor, std::size_t most_functions)
      : job_(job), profiler_(job, executor, {}, true), blame_(job), most_functions_(most_functions) {}

  void stop_after(Seconds limit) { profiler_.runner().stop_after(limit); }

  /// Profiles both sides of the row's case. Throws Unmeasurable, RunFailure and OutOfTime.
  Explanation explain(const Comparison& row);

  /// What can be said without a profile: the changed functions that the case runs.
  std::vector<FunctionChange> changed_functions(const Comparison& row);

 private:
  const Job& job_;
  Profiler profiler_;
  Blame blame_;
  std::size_t most_functions_;
};

/// Gives each regression that fails the run its top few functions and a note, the worst first, until the time
/// limit. What cannot be profiled gets its changed functions, and a note that says why. Changes no verdict,
/// and throws only Interrupted.
void explain_failures(const Job& job, Results& results, Seconds limit = Seconds(30));

}  // namespace tandem
