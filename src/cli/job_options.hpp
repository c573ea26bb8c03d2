#pragma once

#include <vector>

#include "cli/subcommand.hpp"
#include "model/job.hpp"

namespace tandem {

/// --harness, --filter and the patterns of the `regex` harness.
std::vector<Option> harness_options();
void apply_harness_options(const Arguments& arguments, HarnessSettings& settings);

/// The harness options, and those that say what to gate on, how long to sample and where.
std::vector<Option> job_options();

/// Overrides the job with the options that were given. Picks a seed if neither has one.
void apply_job_options(const Arguments& arguments, Job& job);

/// The job for operands that are command lines, as `tandem compare` takes them.
Job job_from_command_lines(const Arguments& arguments);

}  // namespace tandem
