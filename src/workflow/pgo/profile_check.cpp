#include "workflow/pgo/profile_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "process/files.hpp"
#include "text/quantities.hpp"
#include "workflow/pgo/phase_builds.hpp"
#include "workflow/pgo/summary.hpp"

namespace tandem {
namespace {

std::string describe_staleness(const Proof& proof, const CheckedProfile& profile, std::size_t most_entries) {
  const int met = profile.contents.counts_copies
                      ? proof.copies_met
                      : proof.functions_applied + static_cast<int>(proof.stale_functions.size());
  const int absent = profile.contents.functions_run - met;
  const std::string unmet =
      absent > 0
          ? fmt::format(", and {} of its {} functions were not met (renamed, removed, or in other targets)",
                        absent, profile.contents.functions_run)
          : "";
  return fmt::format("{:.3g}% of the profile {} is stale{}\n{}", 100 * proof.stale_share(),
                     profile.path.generic_string(), unmet, describe_proof(proof, most_entries));
}

}  // namespace

ExitStatus check_used_profile(Workshop& workshop, const Plan& plan, const std::string& name) {
  constexpr std::size_t entries_shown = 10;
  const auto used = std::ranges::find(plan.used_profiles, name, &UsedProfile::name);
  if (used == plan.used_profiles.end()) {
    throw UsageError("this profile is no longer declared, which CTest did not know yet; run ctest again");
  }
  if (used->is_broken) {
    throw Error(used->why_none);
  }
  if (used->profile.empty()) {
    workshop.say(fmt::format("{} is built without a profile: {}", name, used->why_none));
    return ExitStatus::skipped;
  }
  const Pgo declared{.name = name,
                     .profile = used->profile,
                     .max_stale = used->max_stale.empty() ? 1 : parse_percent(used->max_stale, "MAX_STALE")};
  const fs::path root = plan.project.tandem_dir() / "profiles";
  const PgoSettings settings{.name = name,
                             .declared = declared,
                             .home = (plan.project.multi_config ? root / plan.project.config : root) / name};
  fs::create_directories(settings.home);
  const FileLock only_driver(settings.home / "lock");
  const Recipe recipe{.name = name};
  const PhaseBuilds builds(plan.project, settings, recipe);
  CheckedProfile profile{.path = used->profile,
                         .cure = "train a new one with tandem_add_pgo, and put it in its place"};
  try {
    profile.contents = builds.toolchain().check(profile.path);
  } catch (const Error& fault) {
    throw Error(fmt::format("{}; {}", fault.what(), profile.cure));
  }
  const Proof proof = prove_build(profile, builds.witnessed(used->targets));
  const fs::path lists = settings.home / "proof.txt";
  write_atomically(lists, describe_staleness(proof, profile, SIZE_MAX));
  require_proven(proof, settings, profile);
  workshop.say(fmt::format("{}: {}The whole lists are in {}", name,
                           describe_staleness(proof, profile, entries_shown), lists.generic_string()));
  workshop.say(
      fmt::format(R"(<CTestMeasurement type="numeric/double" name="stale percent">{:.3g}</CTestMeasurement>)",
                  100 * proof.stale_share()));
  return ExitStatus::passed;
}

}  // namespace tandem
