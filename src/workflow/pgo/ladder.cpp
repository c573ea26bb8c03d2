#include "workflow/pgo/ladder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "project/variants.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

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
  const auto setting = build.settings.find("TANDEM_USE_PROFILE");
  const bool is_off =
      setting != build.settings.end() && Regex("^(off|0|no|false|n)$").search(lower_case(setting->second));
  return !is_off && std::ranges::any_of(plan.used_profiles,
                                        [](const UsedProfile& used) { return !used.profile.empty(); });
}

/// Why the difference between the two would not be PGO's doing; empty if it is.
std::string why_not_plain(const Plan& plan, const Build& first, const Build& top) {
  if (uses_checked_in_profile(plan, first)) {
    return fmt::format(
        "there is no ladder, because {} has a profile already; put a variant with CACHE "
        "TANDEM_USE_PROFILE=OFF first in COMPARE",
        first.info.name);
  }
  if (first.info.compiler != top.info.compiler || first.info.build_type != top.info.build_type) {
    return fmt::format(
        "there is no ladder, because {} has another compiler or build type than {}; put a variant "
        "with the same first in COMPARE",
        first.info.name, top.info.name);
  }
  return "";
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
  if (const std::string why = why_not_plain(plan_, builds.front(), builds[*top]); !why.empty()) {
    Results results = measure(builds, [](Job&) {});
    results.benchmarks.front().notes.push_back(why);
    return results;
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
