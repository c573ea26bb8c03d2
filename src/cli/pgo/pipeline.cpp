#include "cli/pgo/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/pgo/phase_builds.hpp"
#include "cli/pgo/summary.hpp"
#include "process/files.hpp"

namespace tandem {
namespace {

std::vector<std::string> distinct_targets(std::vector<std::string> targets) {
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

/// Absent if `last` comes before the optimised build.
std::optional<CheckedProfile> obtain_profile(const Plan& plan, const PgoSettings& settings,
                                             const PhaseBuilds& builds, PgoPhase last) {
  CheckedProfile profile{.path = settings.given_profile,
                         .cure = "train again without PROFILE, and put the new profile in its place"};
  if (profile.path.empty()) {
    const Build instrumented = builds.instrumented(distinct_targets(settings.trainer_targets));
    if (last == PgoPhase::instrument) {
      return std::nullopt;
    }
    Training training(plan, settings, builds.toolchain(), instrumented);
    training.run_until(last);
    profile = {
        .path = training.profile(), .fresh = training.profile_is_fresh(), .cure = "delete it to train again"};
  } else if (last < PgoPhase::optimize) {
    announce(settings, fmt::format("nothing to train: PROFILE names {}", profile.path.string()));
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

}  // namespace

std::optional<Build> run_pgo(const Plan& plan, const Declaration& declaration, const Recipe& recipe,
                             const std::vector<std::string>& targets, PgoPhase last) {
  const PgoSettings settings = read_pgo_settings(plan, declaration, recipe);
  try {
    fs::create_directories(settings.home);
    const FileLock only_driver(settings.home / "lock");
    const PhaseBuilds builds(plan, settings, recipe);
    const auto profile = obtain_profile(plan, settings, builds, last);
    if (!profile) {
      return std::nullopt;
    }
    auto wanted = declaration.values("TARGETS");
    wanted.insert(wanted.end(), targets.begin(), targets.end());
    wanted.insert(wanted.end(), settings.trainer_targets.begin(), settings.trainer_targets.end());
    Build build =
        builds.optimized(profile->path, profile->contents,
                         wanted.empty() ? std::vector<std::string>{"all"} : distinct_targets(wanted));
    summarize_pgo(settings, *profile, build);
    return build;
  } catch (const fs::filesystem_error& fault) {
    throw Error(fmt::format("cannot use {}: {}; check permissions and free space", fault.path1().string(),
                            fault.code().message()));
  }
}

}  // namespace tandem
