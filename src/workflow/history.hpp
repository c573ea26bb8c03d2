#pragma once

#include "workflow/commit_comparer.hpp"

namespace tandem {

inline constexpr std::size_t most_history_steps = 200;

struct HistoryRequest {
  std::string range;      ///< OLD..NEW. Without NEW it ends at HEAD.
  std::string benchmark;  ///< May be empty if the project has only one.
  std::string case_name;
  std::optional<std::size_t> steps;  ///< Measures this many commits, evenly spaced, instead of all.
  CommitSettings settings;
};

/// Compares each commit on the range's first-parent line with its start, oldest first. No row fails, and a
/// commit that does not build becomes an `error` row. An interrupt returns the commits that were finished.
/// Throws Error if the start does not build.
Results run_history(Workshop& workshop, const Plan& plan, const HistoryRequest& request);

}  // namespace tandem
