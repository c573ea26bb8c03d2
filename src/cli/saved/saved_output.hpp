#pragma once

#include <string>

#include "cli/subcommand.hpp"
#include "model/job.hpp"
#include "model/observation.hpp"

namespace tandem {

/// From the options of `read` and `diff`. Throws UsageError unless they name a harness that prints results.
HarnessSettings saved_harness_settings(const Arguments& arguments);

/// The cases of a saved output that pass the filter, which may be none; "-" is standard input.
/// Throws UsageError if there is no such file, and Error if it holds no case at all.
Observation read_saved_output(const HarnessSettings& settings, const std::string& file);

/// Throws Error: the filter left nothing of these files.
[[noreturn]] void fail_filtered_out(const HarnessSettings& settings, const std::string& files);

}  // namespace tandem
