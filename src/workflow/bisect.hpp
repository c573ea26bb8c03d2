#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflow/commit_comparer.hpp"

namespace tandem {

struct BisectRequest {
  std::string benchmark;            ///< May be empty if the project has only one.
  std::string case_name;            ///< Empty follows the worst regression.
  std::optional<std::string> good;  ///< By default the baseline.
  std::string bad = "HEAD";
  CommitSettings settings;
};

struct BisectOutcome {
  Results results;  ///< Of the last comparison.
  /// Why no commit can be blamed, and what to try. Empty if one can.
  std::string problem;
  /// The first bad commit, with its author and date. Empty unless it is the only suspect.
  std::string culprit;
  /// The hash and subject of each commit that could be to blame. Only the last could be measured.
  std::vector<std::string> suspects;
};

/// Finds the commit that made a benchmark regress, saying each step as it goes, and confirms it against its
/// parent. Throws Error if an end of the range does not build.
BisectOutcome run_bisect(Workshop& workshop, const Plan& plan, const BisectRequest& request);

}  // namespace tandem
