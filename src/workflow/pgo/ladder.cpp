#include "workflow/pgo/ladder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "project/variants.hpp"

namespace tandem {
namespace {

/// BOLT often gains only two or three per cent.
constexpr double ladder_resolution = 0.01;

void resolve_finely(Job& job) { job.policy.resolution = ladder_resolution; }

bool has_same_sources(const Recipe& one, const Recipe& other) {
  return one.at_baseline == other.at_baseline && one.git_ref == other.git_ref &&
         one.source_dir == other.source_dir && one.prebuilt_dir == other.prebuilt_dir;
}

bool uses_checked_in_profile(const Plan& plan, const Build& build) {
  const auto is_switch = [](const std::string& entry) { return entry.starts_with("TANDEM_USE_PROFILE"); };
  return std::ranges::any_of(plan.used_profiles,
                             [](const UsedProfile& used) { return !used.profile.empty(); }) &&
         std::ranges::none_of(build.recipe.cache, is_switch);
}

}  // namespace

LadderRun::LadderRun(Workshop& workshop, const Plan& plan, const Benchmark& benchmark,
                     const std::string& config)
    : workshop_(workshop), plan_(plan), benchmark_(benchmark), config_(config) {}

std::optional<std::size_t> LadderRun::top_of(const std::vector<Build>& builds) const {
  const auto is_pgo = [&](const Build& build) { return pgo_of(plan_, build.recipe.name) != nullptr; };
  const auto top = std::ranges::find_if(builds, is_pgo);
  if (std::ranges::count_if(builds, is_pgo) != 1 || top == builds.begin() || top->targets.empty() ||
      !has_same_sources(top->recipe, builds.front().recipe)) {
    return std::nullopt;
  }
  return top - builds.begin();
}

Results LadderRun::measure(std::vector<Build>& builds, const Measure& measure) const {
  const auto top = top_of(builds);
  if (!top) {
    return measure(builds, [](Job&) {});
  }
  const std::string plain = builds.front().info.name;
  const std::string name = builds[*top].info.name;
  std::vector<std::string> ladder{plain, name};
  const bool has_bolt = pgo_of(plan_, name)->bolt;
  std::vector<Build> sides = builds;
  if (has_bolt) {
    Recipe recipe = variant_recipe(plan_, name, config_);
    recipe.without_bolt = true;
    Build step = workshop_.build(plan_, benchmark_.program, recipe);
    step.info.name = name + "-without-bolt";
    ladder.insert(ladder.begin() + 1, step.info.name);
    sides.insert(sides.begin() + static_cast<std::ptrdiff_t>(*top), std::move(step));
  }

  Results results = measure(sides, resolve_finely);
  BenchmarkRun& run = results.benchmarks.front();
  run.ladder = ladder;
  if (uses_checked_in_profile(plan_, builds.front())) {
    run.notes.push_back(
        fmt::format("{} is not plain, because of tandem_use_profile; to see all that PGO gains, "
                    "compare a variant with CACHE TANDEM_USE_PROFILE=OFF",
                    plain));
  }
  if (!has_bolt) {
    return results;
  }
  if (!run.interrupted && has_compared(results)) {
    std::vector<Build> upper{sides[*top], sides[*top + 1]};
    Results more = measure(upper, [](Job& job) {
      resolve_finely(job);
      job.policy.report_only = true;
    });
    run.spent += more.benchmarks.front().spent;
    run.interrupted = more.benchmarks.front().interrupted;
    std::ranges::copy_if(more.comparisons, std::back_inserter(results.comparisons), &Comparison::gated);
  }
  // Nobody asked for a gate on the step between.
  for (Comparison& row : results.comparisons) {
    if (row.old_variant == ladder[1] || row.new_variant == ladder[1]) {
      row.fails = row.fails && row.verdict == Verdict::error;
    }
  }
  return results;
}

}  // namespace tandem
