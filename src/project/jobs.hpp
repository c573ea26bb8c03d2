#pragma once

#include <span>
#include <string>

#include "project/plan.hpp"
#include "variant/build.hpp"

namespace tandem {

/// NAME, or GROUP:NAME if another group has the name too; then ".<config>" if there is one.
std::string job_name(const Plan& plan, const Benchmark& benchmark, const std::string& config = "");

/// See Job::declared_as. A commit may be empty for the default.
std::vector<std::string> words_for(const Plan& plan, const Benchmark& benchmark, const std::string& config,
                                   const std::string& old_commit, const std::string& new_commit);

/// A benchmark's job with no sides, and nothing built: enough to list it, or to report that it cannot run.
/// `config` is one of its CONFIGS, or empty. Throws UsageError for the benchmark's `fault`.
Job declared_job(const Plan& plan, const Benchmark& benchmark, const std::string& config = "");

/// The job with one side for each build. Throws Error if a side after the first, or the only side, lacks the
/// program.
Job job_on_builds(const Plan& plan, const Benchmark& benchmark, std::span<const Build> builds,
                  const std::string& config = "");

}  // namespace tandem
