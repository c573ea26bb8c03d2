#pragma once

#include <functional>
#include <optional>

#include "explain/explain.hpp"
#include "workflow/workshop.hpp"

namespace tandem {

/// One declared benchmark, or one of its cases.
struct DeclaredSubject {
  std::string benchmark;
  std::optional<std::string> case_name;
  std::optional<std::string> config;  ///< By default the first of its CONFIGS.
  JobSettings settings;
};

/// Builds the variants that it compares. Its BUDGET is meant for a verdict, and is left out.
BuiltJob build_subject(Workshop& workshop, const Plan& plan, const DeclaredSubject& subject);

struct ExplainRequest {
  BuiltJob subject;  ///< Without builds for command lines.
  std::size_t most_functions = 10;
  /// Gets each case as soon as it has been profiled.
  std::function<void(const Comparison& row, const Explanation&)> on_explained;
};

struct ExplainOutcome {
  Results results;  ///< With each explanation beside the row that it is about.
  std::size_t explained = 0;
  std::size_t left_out = 0;  ///< Cases that were measured and not profiled.
  /// The run that failed under the profiler, and the name of its side.
  std::optional<std::pair<std::string, Failure>> failure;
};

/// Measures the job briefly, and profiles the few cases that moved most. Throws Error if it cannot be
/// profiled.
ExplainOutcome run_explain(Workshop& workshop, const ExplainRequest& request);

}  // namespace tandem
