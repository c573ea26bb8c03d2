#pragma once

#include <string>
#include <vector>

#include "project/job_option.hpp"

namespace tandem {

/// The job that compares each of these command lines with the first. Throws UsageError.
Job job_from_command_lines(const std::vector<std::string>& lines, const JobSettings& settings);

/// Has the job measure only this case, if its harness can select one by its name.
void narrow_to_case(Job& job, const std::string& case_name);

/// Gives each regressed, undecided, failing or broken gate a `tandem compare` command that repeats just that
/// row.
void add_reproduce_commands(const Job& job, Results& results);

}  // namespace tandem
