#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflow/workshop.hpp"

namespace tandem {

/// What `tandem compare` is asked, whether about command lines or about a project.
struct CompareRequest {
  /// Command lines; or a benchmark and a case, each of which may be left out.
  std::vector<std::string> operands;
  JobSettings settings;
  std::vector<std::string> versus;  ///< See Side::versus.
  double share_of_alarms = 1;       ///< Less if it is one comparison of several.
};

/// The job for command lines. Throws UsageError.
Job job_to_compare(const CompareRequest& request);

/// Takes the machine and measures.
Results compare_job(Workshop& workshop, const Job& job);

/// Where the sides of a declared benchmark come from. Absent means as its test has them.
struct Versions {
  std::optional<std::string> old_ref;
  std::optional<std::string> new_ref;
  std::optional<std::string> config;
};

/// Builds and compares the benchmark that is named, or else all that `ctest -L bench` would. Throws
/// UsageError for a mistake in the request or in a declaration.
Results compare_declared(Workshop& workshop, const Plan& plan, const CompareRequest& request,
                         const Versions& versions);

}  // namespace tandem
