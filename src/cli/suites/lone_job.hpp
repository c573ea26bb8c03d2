#pragma once

#include <string>
#include <vector>

#include "cli/subcommand.hpp"
#include "model/job.hpp"
#include "model/plan.hpp"
#include "variant/build.hpp"

namespace tandem {

/// The plan, after CMake has run again if the project changed.
Plan open_fresh_plan(const Arguments& arguments);

/// --variant, --device, --launcher, --filter and --timeout.
std::vector<Option> lone_job_options();

/// Throws UsageError for a bad value of one of those, so that it is refused before anything runs.
void check_lone_job_options(const Plan& plan, const Arguments& arguments);

/// A job with one side, and the build that it needs to keep in use.
struct LoneJob {
  Build build;
  Job job;
};

/// Builds the declared program as one variant has it, with those options applied. Throws Error.
LoneJob prepare_lone_job(const Plan& plan, Declaration program, const Arguments& arguments);

/// Indented lines with the command that failed and the end of its output.
std::string format_evidence(const Failure& failure);

}  // namespace tandem
