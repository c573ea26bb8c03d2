#include "workflow/pgo/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "process/file_lock.hpp"
#include "process/run.hpp"
#include "project/variants.hpp"
#include "text/choices.hpp"
#include "text/strings.hpp"
#include "workflow/pgo/bolting.hpp"
#include "workflow/pgo/phase_builds.hpp"
#include "workflow/pgo/summary.hpp"

namespace tandem {
namespace {

std::vector<std::string> distinct_targets(std::vector<std::string> targets) {
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

/// Absent if `last` comes before the optimised build.
std::optional<CheckedProfile> obtain_profile(Workshop& workshop, const Plan& plan,
                                             const PgoSettings& settings, const PhaseBuilds& builds,
                                             PgoPhase last) {
  CheckedProfile profile{.path = settings.declared.profile,
                         .cure = "train again without PROFILE, and put the new profile in its place"};
  if (profile.path.empty()) {
    const Build instrumented = builds.instrumented(distinct_targets(settings.trainer_targets));
    if (last == PgoPhase::instrument) {
      return std::nullopt;
    }
    Training training(workshop, plan, settings, builds.toolchain(), instrumented);
    training.run_until(last);
    profile = {
        .path = training.profile(), .fresh = training.profile_is_fresh(), .cure = "delete it to train again"};
  } else if (last < PgoPhase::optimize) {
    workshop.say(
        fmt::format("{}: nothing to train: PROFILE names {}", settings.name, profile.path.generic_string()));
  }
  if (last < PgoPhase::optimize) {
    return std::nullopt;
  }
  try {
    profile.contents = builds.toolchain().check(profile.path);
  } catch (const Error& fault) {
    throw Error(fmt::format("{}; {}", fault.what(), profile.cure));
  }
  return profile;
}

/// Absent likewise.
std::optional<Build> run_phases(Workshop& workshop, const Plan& plan, const Pgo& pgo, const Recipe& recipe,
                                const std::vector<std::string>& targets, PgoPhase last) {
  const PgoSettings settings = pgo_settings(plan, pgo, recipe);
  try {
    fs::create_directories(settings.home);
    const FileLock only_driver(settings.home / "lock");
    if (pgo.bolt) {
      require_local_trainers(plan, settings);
    }
    const PhaseBuilds builds(plan.project, settings, recipe);
    const auto profile = obtain_profile(workshop, plan, settings, builds, last);
    if (!profile) {
      return std::nullopt;
    }
    auto wanted = pgo.targets;
    wanted.insert(wanted.end(), targets.begin(), targets.end());
    wanted.insert(wanted.end(), settings.trainer_targets.begin(), settings.trainer_targets.end());
    Build build =
        builds.optimized(profile->path, profile->contents,
                         wanted.empty() ? std::vector<std::string>{"all"} : distinct_targets(wanted));
    if (pgo.bolt) {
      require_proven(prove_build(*profile, build), settings, *profile);
    }
    const std::optional<Bolt>& bolt = builds.bolt();
    if (!recipe.without_bolt) {
      summarize_pgo(settings, *profile, build,
                    bolt && last >= PgoPhase::bolt ? apply_bolt(workshop, plan, settings, *bolt, build)
                                                   : std::vector<BoltedFile>());
    }
    return build;
  } catch (const fs::filesystem_error& fault) {
    throw Error(fmt::format("cannot use {}: {}; check permissions and free space",
                            fault.path1().generic_string(), fault.code().message()));
  }
}

/// What the tests that compare the variant will ask for.
std::vector<std::string> targets_compared_with(const Plan& plan, const std::string& variant) {
  std::vector<std::string> targets;
  for (const Benchmark& benchmark : plan.benchmarks) {
    if (std::ranges::count(benchmark.variants, variant) > 0) {
      std::ranges::copy(benchmark.program.needed_targets(), std::back_inserter(targets));
    }
  }
  return targets;
}

void install_optimized(Workshop& workshop, const Project& project, const Pgo& pgo, const Build& build) {
  Command command{
      {project.cmake, "--install", build.build_dir.generic_string(), "--prefix", pgo.install_prefix}};
  if (project.multi_config) {
    command.argv.insert(command.argv.end(), {"--config", build.info.build_type});
  }
  const auto installed = run_tool(command);
  workshop.say(std::string(trimmed(installed.out)));
  if (!installed.succeeded()) {
    throw Error(fmt::format("cmake --install {} {}:\n{}", build.build_dir.generic_string(),
                            describe_ending(installed), installed.err));
  }
}

}  // namespace

Build build_pgo_variant(Workshop& workshop, const Plan& plan, const Pgo& pgo, const Recipe& recipe,
                        const std::vector<std::string>& targets) {
  try {
    if (auto build = run_phases(workshop, plan, pgo, recipe, targets, PgoPhase::bolt)) {
      return *std::move(build);
    }
    throw Error("no optimised build was made");
  } catch (const UsageError&) {
    throw;
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& fault) {
    // Like a compile error, it is this side's own fault.
    throw BuildError(fault.what());
  }
}

PgoPhase parse_pgo_phase(const std::string& name) {
  const std::vector<std::string> names{"instrument", "train", "collect", "merge",
                                       "optimize",   "bolt",  "install"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw UsageError(unknown_choice("phase", name, names));
  }
  return static_cast<PgoPhase>(found - names.begin());
}

void run_pgo(Workshop& workshop, const Plan& plan, const PgoRequest& request) {
  const Pgo* pgo = pgo_of(plan, request.name);
  if (pgo == nullptr || pgo->name != request.name) {
    throw UsageError("give the name of one call of tandem_add_pgo");
  }
  auto targets = targets_compared_with(plan, pgo->name);
  if (request.last == PgoPhase::install) {
    targets.emplace_back("all");
  }
  const auto build = run_phases(workshop, plan, *pgo, variant_recipe(plan, pgo->name), targets, request.last);
  if (!build) {
    return;
  }
  workshop.say(fmt::format("{}: {}", pgo->name, trimmed(saved_pgo_text(*build))));
  for (const auto& [name, target] : build->targets) {
    if (!target.file.empty()) {
      workshop.say(fmt::format("{}: optimised {}", pgo->name, target.file.generic_string()));
    }
  }
  if (request.last == PgoPhase::install) {
    install_optimized(workshop, plan.project, *pgo, *build);
  }
}

}  // namespace tandem
