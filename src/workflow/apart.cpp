#include "workflow/apart.hpp"

#include <algorithm>
#include <deque>

#include "model/host.hpp"
#include "variant/edits.hpp"
#include "variant/relinker.hpp"
#include "variant/separation.hpp"
#include "variant/side.hpp"

namespace tandem {
namespace {

void rebuild(Workshop& workshop, const Plan& plan, const Benchmark& benchmark, Build& build) {
  Build again = workshop.build(plan, benchmark.program, build.recipe);
  again.recipe.afresh = false;
  again.info = build.info;
  again.in_own_folder = build.in_own_folder;
  build = std::move(again);
}

bool compares_sources(std::span<const Build> builds, const Job& job) {
  const auto is_like_first = [&](const Build& build) {
    return differ_only_in_sources(builds.front(), build);
  };
  return abilities().elf_tools && job.emulator.empty() && job.device.empty() &&
         !builds.front().targets.empty() && std::ranges::all_of(builds.subspan(1), is_like_first);
}

void allow_layouts(const Project& project, std::span<const Build> builds, Job& job) {
  if (!compares_sources(builds, job)) {
    return;
  }
  const auto relinkers = std::make_shared<std::deque<Relinker>>();
  for (std::size_t side = 0; side < builds.size(); ++side) {
    relinkers->emplace_back(project, builds[side], job.sides[side]);
  }
  job.relink = [relinkers](std::size_t side, int layout) { return (*relinkers)[side].command(layout); };
}

}  // namespace

void allow_survey(const Program& program, std::span<const Build> builds, Job& job) {
  if (!compares_sources(builds, job)) {
    return;
  }
  for (std::size_t side = 0; side < builds.size(); ++side) {
    if (runs_alike(program, builds[0], job.sides[0], builds[side], job.sides[side])) {
      job.sides[side].programs = programs_of(builds[side], job.sides[side]);
    }
  }
  job.edits = [own = std::vector(builds.begin(), builds.end())](std::size_t side) {
    return edits_between(own[0], own[side]);
  };
}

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
      if (!abilities().elf_tools) {
        job.notes.emplace_back(
            "the sides took turns as they were built, since lockstep, the survey of a change, other layouts "
            "and the search for slower functions need Linux");
      }
      allow_layouts(plan.project, builds, job);
      allow_survey(benchmark.program, builds, job);
      return measure(job);
    } catch (const SidesRearranged&) {
      continue;
    }
  }
}

}  // namespace tandem
