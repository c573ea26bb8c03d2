#include "measure/circumstances.hpp"

#include <algorithm>

#include "process/cores.hpp"
#include "process/system.hpp"

namespace tandem {
namespace {

/// The promises were measured with this many pairs at once.
constexpr int default_jobs = 2;

std::string why_no_sharing(const Stage& stage, bool solo) {
  const Schedule asked = stage.job.policy.schedule;
  if (asked == Schedule::turns) {
    return "turns were asked for";
  }
  if (std::ranges::any_of(stage.job.sides, [](const Side& side) { return side.steps.surround_launches(); })) {
    return "PREPARE and CLEANUP need each side to run alone";
  }
  if (!stage.executor.can_share_core()) {
    return stage.job.device.empty() ? "sharing a core needs Linux" : "this device cannot share a core";
  }
  if (solo) {
    return "a metric needs each side to run alone";
  }
  return asked == Schedule::automatic && !stage.executor.can_guard()
             ? "this system cannot rule out that two copies collide"
             : "";
}

}  // namespace

std::vector<int> cores_for_lanes(const Stage& stage) {
  const Policy& policy = stage.job.policy;
  if (policy.core && policy.jobs > 1) {
    throw UsageError("CORE (--core) allows one pair at a time; leave it out, or leave out JOBS (--jobs)");
  }
  if (policy.core || !stage.executor.is_native() || !stage.executor.can_share_core()) {
    return {};
  }
  // The kernel has just chosen this core, so it tends to be a free one.
  std::vector<int> allowed = allowed_cores();
  std::rotate(allowed.begin(), std::ranges::find(allowed, current_core()), allowed.end());
  std::vector<int> cores = separate_cores(allowed);
  cores.resize(std::min(cores.size(), static_cast<std::size_t>(policy.jobs.value_or(default_jobs))));
  return cores;
}

std::string why_no_lockstep(const Stage& stage) {
  if (std::string why = why_no_sharing(stage, false); !why.empty()) {
    return why;
  }
  if (stage.traits.clocking == Clocking::unknown) {
    return "lockstep is for Google Benchmark, Catch2 and nanobench";
  }
  if (stage.job.policy.schedule == Schedule::shared) {
    return "its time cannot be replaced by CPU time";
  }
  if (!stage.executor.is_native()) {
    return "lockstep cannot reach into an emulator";
  }
  return std::ssize(stage.runners) > agent::most_seats ? "there are too many sides for lockstep" : "";
}

Circumstances circumstances_of(const Stage& stage, const Survey& survey, const Launcher& launcher,
                               const Inspection& inspection, bool solo, const std::string& why_no_agent) {
  Circumstances given{.benchmark = stage.job.name,
                      .policy = stage.job.policy,
                      .traits = stage.traits,
                      .startup = survey.startup(),
                      .sample_time = survey.sample_time(),
                      .survey_sample_time = survey.survey_sample_time(),
                      .cores = allowed_cores().size(),
                      .lanes = launcher.lanes(),
                      .layouts = stage.job.relink ? stage.job.policy.layouts : 0,
                      .solo = solo,
                      .why_no_sharing = why_no_sharing(stage, solo),
                      .memory_bytes = available_memory_bytes().value_or(0),
                      .shared_cache_bytes = shared_cache_bytes().value_or(0)};
  given.has_same_code = inspection.other_data.empty() &&
                        std::ranges::all_of(std::span(stage.job.sides).subspan(1), &Side::identical);
  given.traits.short_samples |= stage.traits.hurries && launcher.has_agent();
  given.traits.fixed_iterations = std::ranges::all_of(
      stage.runners, [](const auto& runner) { return !runner || runner->traits().fixed_iterations; });
  given.why_no_lockstep = given.why_no_sharing.empty() ? why_no_agent : given.why_no_sharing;
  if (stage.job.policy.schedule == Schedule::lockstep && !stage.executor.can_guard() &&
      given.why_no_sharing.empty()) {
    given.why_no_sharing = "this system cannot rule out that two copies collide";
  }
  return given;
}

}  // namespace tandem
