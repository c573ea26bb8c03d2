#include "workflow/lone_job.hpp"

#include "model/host.hpp"
#include "project/devices.hpp"
#include "project/variants.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {

void LoneChoice::check(const Plan& plan) const {
  recipe(plan, "current");
  Job trial = settings.alone();
  if (const std::string device = trial.device; !device.empty()) {
    assign_device(trial, plan, device);
  }
  const Regex filter(trial.harness.filter, "--filter");
}

Recipe LoneChoice::recipe(const Plan& plan, const std::string& declared_variant) const {
  Recipe chosen = variant_recipe(plan, variant.value_or(declared_variant));
  if (launcher) {
    if (launcher->empty()) {
      throw UsageError("--launcher is empty; name a program, such as a VM");
    }
    chosen.launcher = *launcher;
    // The benchmark runs in a folder of its own.
    if (std::string& program = chosen.launcher.front(); names_a_folder(program)) {
      program = fs::absolute(program).lexically_normal().generic_string();
    }
  }
  return chosen;
}

BuiltJob build_lone_job(Workshop& workshop, const Plan& plan, Benchmark benchmark, const LoneChoice& choice,
                        const std::string& declared_variant) {
  choice.settings.apply_to(benchmark.job);
  const Recipe recipe = choice.recipe(plan, declared_variant);
  return build_job(workshop, plan, benchmark, {&recipe, 1});
}

}  // namespace tandem
