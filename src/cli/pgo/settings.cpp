#include "cli/pgo/settings.hpp"

#include <fmt/core.h>

#include <limits>

#include "cli/ctest/project.hpp"
#include "text/quantities.hpp"

namespace tandem {
namespace {

Trainer read_trainer(const Plan& plan, const std::string& word) {
  constexpr std::uint64_t heaviest = 1'000'000;
  const auto equals = word.find('=');
  Trainer trainer{&find_benchmark(plan, word.substr(0, equals))};
  if (equals != std::string::npos) {
    trainer.weight =
        static_cast<std::uint32_t>(parse_whole(word.substr(equals + 1), "a weight in TRAIN", 1, heaviest));
  }
  return trainer;
}

/// Tells apart the builds that share a variant's name.
std::string folder_suffix(const Plan& plan, const Recipe& recipe) {
  const Recipe declared = variant_recipe(plan, recipe.name);
  std::string suffix;
  if (recipe.build_type != declared.build_type && recipe.build_type != plan.config) {
    suffix += "@" + recipe.build_type;
  }
  if (recipe.git_ref != declared.git_ref || recipe.at_baseline != declared.at_baseline) {
    suffix += "@commit";
  }
  return suffix;
}

}  // namespace

PgoSettings read_pgo_settings(const Plan& plan, const Declaration& declaration, const Recipe& recipe) {
  if (!recipe.prebuilt_dir.empty()) {
    throw UsageError(
        fmt::format("{} cannot use a BUILD_DIR, because PGO builds twice; use SOURCE_DIR", recipe.name));
  }
  PgoSettings settings{.name = recipe.name, .device = declaration.value("DEVICE").value_or("")};
  for (const auto& word : declaration.values("TRAIN")) {
    settings.trainers.push_back(read_trainer(plan, word));
    const auto needed = needed_targets(*settings.trainers.back().benchmark);
    settings.trainer_targets.insert(settings.trainer_targets.end(), needed.begin(), needed.end());
  }
  if (const auto profile = declaration.value("PROFILE"); profile && !profile->empty()) {
    settings.given_profile = (declaration.source_dir / *profile).lexically_normal();
  } else if (settings.trainers.empty()) {
    throw UsageError(fmt::format("{} has an empty PROFILE and no TRAIN; give one of them", recipe.name));
  }
  if (const auto cutoff = declaration.value("HOT_BLOCKS")) {
    settings.cutoff = parse_whole(*cutoff, "HOT_BLOCKS", 0, std::numeric_limits<std::uint64_t>::max());
  }
  settings.max_stale = parse_percent(declaration.value("MAX_STALE").value_or("0"), "MAX_STALE");

  const auto suffix = folder_suffix(plan, recipe);
  const auto root = plan.tandem_dir() / "pgo";
  settings.home =
      (plan.project.has("CMAKE_CONFIGURATION_TYPES") ? root / plan.config : root) / (recipe.name + suffix);
  settings.output_dir = settings.home;
  if (const auto chosen = declaration.value("OUTPUT_DIR");
      chosen && recipe.name == declaration.name && suffix.empty()) {
    settings.output_dir = (declaration.build_dir / *chosen).lexically_normal();
  }
  return settings;
}

}  // namespace tandem
