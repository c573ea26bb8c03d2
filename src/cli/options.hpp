#pragma once

#include <initializer_list>

#include "cli/subcommand.hpp"
#include "project/selection.hpp"
#include "workflow/commit_comparer.hpp"
#include "workflow/lone_job.hpp"

namespace tandem {

// Groups of options that several commands take, each with the function that reads it.

/// Every flag in the table of job options. The parser reads them into `Arguments::settings`.
Options job_flags();
Options job_flags(std::initializer_list<std::string_view> names);

/// Those that say how to read a harness's output.
Options harness_flags();

/// The job's settings, on top of TANDEM_SHARD.
JobSettings sharded_settings(const Arguments& arguments);

/// --build-dir (-B) and --config (-C).
Options plan_options();
Plan open_plan(const Arguments& arguments);
/// After CMake has run again, if the project changed.
Plan open_fresh_plan(const Arguments& arguments);

inline constexpr const char* selection_operands = "[all | GROUP | [GROUP:]NAME | [GROUP:]PREFIX]...";
/// The plan options and --opt-in.
Options selection_options();
Selection selection_of(const Arguments& arguments);

/// For a column of their ids.
std::size_t widest_id(const std::vector<const Benchmark*>& benchmarks);

/// --variant, --device, --launcher, --filter and --timeout.
Options lone_job_options();
LoneChoice lone_choice_of(const Arguments& arguments);

/// --variant, --build-type and the job's flags, for a command that builds commit after commit.
Options commit_options();
CommitSettings commit_settings_of(const Arguments& arguments);

/// The words that give those of these options that were given, for a command that repeats a run.
std::vector<std::string> given_words(const Arguments& arguments, const Options& options);

}  // namespace tandem
