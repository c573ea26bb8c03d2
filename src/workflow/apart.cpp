#include "workflow/apart.hpp"

#include <algorithm>

#include "variant/separation.hpp"

namespace tandem {
namespace {

void rebuild(Workshop& workshop, const Plan& plan, const Benchmark& benchmark, Build& build) {
  Build again = workshop.build(plan, benchmark.program, build.recipe);
  again.recipe.afresh = false;
  again.info = build.info;
  again.in_own_folder = build.in_own_folder;
  build = std::move(again);
}

}  // namespace

Results measure_apart(Workshop& workshop, const Plan& plan, const Benchmark& benchmark,
                      std::span<Build> builds, const std::string& config,
                      const std::function<Results(Job&)>& measure) {
  const bool has_other_trees = std::ranges::any_of(builds, [&](const Build& build) {
    return build.source_root != build.user_root || !build.recipe.prebuilt_dir.empty();
  });
  // A device is given only the files that the declaration names.
  if (!has_other_trees || !benchmark.job.device.empty()) {
    Job job = workshop.job_on(plan, benchmark, builds, config);
    return measure(job);
  }
  Separation separation(plan.project, benchmark.program, builds);
  for (;;) {
    for (std::size_t side = 0; side < builds.size(); ++side) {
      if (separation.take_need_to_rebuild(side)) {
        rebuild(workshop, plan, benchmark, builds[side]);
      }
    }
    try {
      Job job = workshop.job_on(plan, benchmark, builds, config);
      job.inspector = separation.inspector(job);
      return measure(job);
    } catch (const SidesRearranged&) {
      continue;
    }
  }
}

}  // namespace tandem
