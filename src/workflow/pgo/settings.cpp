#include "workflow/pgo/settings.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "project/selection.hpp"
#include "project/variants.hpp"

namespace tandem {
namespace {

/// Tells apart the builds that share a variant's name.
std::string folder_suffix(const Plan& plan, const Recipe& recipe) {
  const Recipe declared = variant_recipe(plan, recipe.name);
  std::string suffix;
  if (recipe.build_type != declared.build_type && recipe.build_type != plan.project.config) {
    suffix += "@" + recipe.build_type;
  }
  if (recipe.git_ref != declared.git_ref || recipe.at_baseline != declared.at_baseline) {
    suffix += "@commit";
  }
  return suffix;
}

}  // namespace

PgoSettings pgo_settings(const Plan& plan, const Pgo& pgo, const Recipe& recipe) {
  if (!recipe.prebuilt_dir.empty()) {
    throw UsageError(
        fmt::format("{} cannot use a BUILD_DIR, because PGO builds twice; use SOURCE_DIR", recipe.name));
  }
  if (pgo.profile.empty() && pgo.trainers.empty()) {
    throw UsageError(fmt::format("{} has an empty PROFILE and no TRAIN; give one of them", recipe.name));
  }
  PgoSettings settings{.name = recipe.name, .declared = pgo};
  for (const Trainer& trainer : pgo.trainers) {
    const Benchmark* benchmark = settings.trainers.emplace_back(&find_benchmark(plan, trainer.benchmark));
    std::ranges::copy(benchmark->program.needed_targets(), std::back_inserter(settings.trainer_targets));
  }
  const auto suffix = folder_suffix(plan, recipe);
  const auto root = plan.project.tandem_dir() / "pgo";
  settings.home = (plan.project.multi_config ? root / plan.project.config : root) / (recipe.name + suffix);
  const bool as_declared = recipe.name == pgo.name && suffix.empty();
  settings.output_dir = as_declared && !pgo.output_dir.empty() ? pgo.output_dir : settings.home;
  return settings;
}

}  // namespace tandem
