#pragma once

#include <string>
#include <vector>

#include "metrics/profiler.hpp"

namespace tandem {

/// Where the instructions of one case moved, between the first side and another.
struct Explanation {
  /// An `instructions` row that is not a gate, with the functions that moved, the largest move first.
  Comparison instructions;
  /// What to make of it: the likely cause if time moved without instructions, and how to learn more.
  std::vector<std::string> notes;
};

/// Whether profiling can say anything about a change in this metric.
bool is_explainable(const Metric& metric);

/// Why the job's cases cannot be profiled, and what to do instead; absent if they can.
std::optional<std::string> why_not_explained(const Job& job);

/// Profiles both sides of the row's case. Throws Unmeasurable, RunFailure and OutOfTime.
Explanation explain_row(Profiler& profiler, const Job& job, const Comparison& row);

/// Gives each regression that fails the run its top few functions and a note, the worst first, until the time
/// limit. What cannot be profiled gets a note that says why. Changes no verdict, and throws only Interrupted.
void explain_failures(const Job& job, Results& results, Seconds limit = Seconds(30));

}  // namespace tandem
