#pragma once

#include <string>
#include <vector>

#include "schema/results_merge.hpp"

namespace tandem {

/// A folder stands for the results in it, and a build folder for those of its last CTest run.
fs::path results_file(const fs::path& place);

/// Reads and joins the results at these places. Throws UsageError for one that cannot be read.
Results merge_stored_results(const std::vector<std::string>& places, ExpectedShards expected);

/// Throws UsageError if a report written to `output` would replace the results at one of these places.
void refuse_to_replace_results(const std::vector<std::string>& places, const fs::path& output);

/// Leaves only these metrics and whatever fails; with none named, all. Throws UsageError for an unknown one.
void keep_metrics(Results& results, const std::vector<std::string>& wanted);

}  // namespace tandem
