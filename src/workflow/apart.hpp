#pragma once

#include "workflow/workshop.hpp"

namespace tandem {

/// Makes a job from the builds and has `measure` measure it. If a side turns out to use another's files, or
/// to lack its own, that is put right and all begins again; see Separation. `measure` may adjust the job.
Results measure_apart(Workshop& workshop, const Plan& plan, const Benchmark& benchmark,
                      std::span<Build> builds, const std::string& config,
                      const std::function<Results(Job&)>& measure);

/// Lets a job on these builds find out what has changed, if they differ only in their sources. Only
/// `measure_apart` sees whether their data has changed too.
void allow_survey(const Program& program, std::span<const Build> builds, Job& job);

}  // namespace tandem
