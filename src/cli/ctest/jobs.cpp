#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <random>

#include "cli/ctest/project.hpp"
#include "cli/suites/vm_options.hpp"
#include "executor/pool.hpp"
#include "text/choices.hpp"
#include "text/quantities.hpp"
#include "text/score_pattern.hpp"
#include "variant/differences.hpp"
#include "variant/paths.hpp"
#include "variant/side.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

/// The plain name, unless another group has it too.
std::string unique_name(const Plan& plan, const Declaration& benchmark) {
  const auto namesakes = std::ranges::count(plan.of_kind(benchmark.kind), benchmark.name, &Declaration::name);
  return namesakes > 1 ? benchmark.id() : benchmark.name;
}

/// How many tests can fail a run that has this benchmark in it. `ctest -L bench` has no opt-in ones.
std::size_t gates_in_run(const Plan& plan, const Declaration& benchmark) {
  std::size_t count = 0;
  for (const auto* other : plan.of_kind("benchmark")) {
    const bool runs =
        benchmark.has("OPT_IN") || !other->has("OPT_IN") || project_setting(plan, "TANDEM_OPT_IN");
    if (runs && !other->has("REPORT_ONLY") && !other->has("SKIP")) {
      count += std::max<std::size_t>(1, other->values("CONFIGS").size());
    }
  }
  return std::max<std::size_t>(1, count);
}

Policy declared_policy(const Plan& plan, const Declaration& benchmark) {
  Policy policy;
  policy.false_alarm_rate /= static_cast<double>(gates_in_run(plan, benchmark));
  if (const auto text = benchmark.value("THRESHOLD")) {
    policy.threshold = parse_percent(*text, "THRESHOLD");
  }
  for (const auto& text : benchmark.values("METRICS")) {
    policy.gates.push_back(parse_gate(text, "METRICS"));
  }
  for (const auto& text : benchmark.values("CASE_THRESHOLDS")) {
    policy.case_thresholds.push_back(parse_case_threshold(text, "CASE_THRESHOLDS"));
  }
  if (const auto text = benchmark.value("BUDGET")) {
    policy.budget = parse_seconds(*text, "BUDGET");
  }
  if (const auto text = benchmark.value("TIMEOUT")) {
    policy.timeout = parse_seconds(*text, "TIMEOUT");
  }
  if (const auto text = benchmark.value("ROUNDS")) {
    policy.rounds = static_cast<int>(parse_whole(*text, "ROUNDS", 1, 1'000'000));
  }
  if (const auto text = benchmark.value("CORE")) {
    policy.core = static_cast<int>(parse_whole(*text, "CORE", 0, 65'535));
  }
  if (const auto text = benchmark.value("JOBS")) {
    policy.jobs = static_cast<int>(parse_whole(*text, "JOBS", 1, most_jobs));
  }
  policy.together = benchmark.has("TOGETHER");
  policy.fail_fast = benchmark.has("FAIL_FAST");
  policy.schedule = parse_schedule(benchmark.value("SCHEDULE").value_or("auto"));
  const auto seed = benchmark.value("SEED");
  policy.seed = seed ? parse_whole(*seed, "SEED", 0, std::numeric_limits<std::uint64_t>::max())
                     : std::random_device()();
  policy.report_only = benchmark.has("REPORT_ONLY");
  policy.fail_inconclusive = benchmark.has("FAIL_INCONCLUSIVE");
  return policy;
}

HarnessSettings declared_harness(const Declaration& benchmark) {
  HarnessSettings harness;
  harness.name = benchmark.value("HARNESS").value_or(benchmark.has("SCORES") ? "regex" : harness.name);
  harness.filter = benchmark.value("FILTER").value_or("");
  for (const auto& text : benchmark.values("SCORES")) {
    harness.scores.push_back(parse_score_pattern(text));
  }
  harness.success_patterns = benchmark.values("SUCCESS_PATTERNS");
  harness.failure_patterns = benchmark.values("FAILURE_PATTERNS");
  if (const auto text = benchmark.value("SAMPLES")) {
    harness.samples = static_cast<int>(parse_whole(*text, "SAMPLES", 1, 1'000'000));
  }
  return harness;
}

void add_note(Job& job, const std::optional<std::string>& note) {
  if (note && std::ranges::count(job.notes, *note) == 0) {
    job.notes.push_back(*note);
  }
}

/// The working directory is the same on both sides, so only its words and environment lead a command there.
bool reaches_own_build(const Build& build, const Side& side) {
  const auto command = side.full_command();
  const auto leads_there = [&](const std::string& word) { return mentions(word, build.build_dir); };
  return is_inside(command.directory, build.build_dir) || std::ranges::any_of(command.argv, leads_there) ||
         std::ranges::any_of(command.environment,
                             [&](const auto& entry) { return leads_there(entry.second.value_or("")); });
}

void compare_with_first(const Declaration& benchmark, const Build& first, const Build& build, Job& job) {
  const auto& old_side = job.sides.front();
  auto& side = job.sides.back();
  if (old_side.absent) {
    return;
  }
  side.identical = runs_identically(benchmark, first, old_side, build, side);
  add_note(job, describe_differences(first, build));
  if (!benchmark.has("TARGET") && side.info.command == old_side.info.command) {
    add_note(job,
             fmt::format("warning: {} and {} run the very same command; only the paths in COMMAND and the "
                         "files of DEPENDS follow a variant, so name the project's program there",
                         old_side.info.name, side.info.name));
  } else if (!benchmark.has("TARGET") && benchmark.has("DEPENDS") && first.build_dir != build.build_dir &&
             !(reaches_own_build(first, old_side) && reaches_own_build(build, side))) {
    add_note(job,
             "warning: the command names nothing that DEPENDS builds, so it cannot find each variant's own "
             "copy; pass it $<TARGET_FILE:...> in ARGS or ENVIRONMENT");
  }
}

}  // namespace

const Declaration& find_benchmark(const Plan& plan, const std::string& name) {
  if (const auto* exact = plan.find("benchmark", name)) {
    return *exact;
  }
  std::vector<std::string> known;
  for (const auto* benchmark : plan.of_kind("benchmark")) {
    if (unique_name(plan, *benchmark) == name) {
      return *benchmark;
    }
    known.push_back(benchmark->id());
  }
  throw UsageError(unknown_choice("benchmark", name, known));
}

std::vector<std::string> compared_variants(const Declaration& benchmark) {
  return benchmark.has("COMPARE") ? benchmark.values("COMPARE")
                                  : std::vector<std::string>{"baseline", "current"};
}

std::vector<std::string> needed_targets(const Declaration& benchmark) {
  auto targets = benchmark.values("TARGET");
  std::ranges::copy(benchmark.values("DEPENDS"), std::back_inserter(targets));
  return targets;
}

std::string job_name(const Plan& plan, const Declaration& benchmark, const std::string& config) {
  return unique_name(plan, benchmark) + (config.empty() ? "" : "." + config);
}

Job declared_job(const Plan& plan, const Declaration& benchmark, const std::string& config) {
  Job job{.name = job_name(plan, benchmark, config),
          .group = benchmark.value("GROUP").value_or(""),
          .config = config,
          .harness = declared_harness(benchmark),
          .policy = declared_policy(plan, benchmark),
          .file_size = benchmark.value("FILE_SIZE").value_or(""),
          .gc_log = benchmark.value("GC_LOG").value_or(""),
          .cache_counters = benchmark.has("CACHE_COUNTERS")};
  for (const auto& path : benchmark.values("DATA")) {
    job.data.push_back((benchmark.source_dir / path).lexically_normal());
  }
  return job;
}

Build build_for(const Plan& plan, const Declaration& benchmark, const Recipe& recipe) {
  switch (program_needs(plan, benchmark)) {
    case Need::nothing:
      return unbuilt_variant(plan, recipe);
    case Need::sources:
      return check_out_variant(plan, recipe);
    case Need::build:
      break;
  }
  return build_declared(plan, recipe, needed_targets(benchmark));
}

Recipe recipe_in_config(const Plan& plan, const std::string& variant, const std::string& config) {
  auto recipe = variant_recipe(plan, variant);
  recipe.build_type = config.empty() ? recipe.build_type : config;
  return recipe;
}

Job job_on_builds(const Plan& plan, const Declaration& benchmark, const std::vector<Build>& builds,
                  const std::string& config) {
  auto job = declared_job(plan, benchmark, config);
  if (const auto device = benchmark.value("DEVICE")) {
    assign_device(job, plan, *device);
  }
  const auto target = benchmark.value("TARGET").value_or("");
  for (const auto& build : builds) {
    job.sides.push_back(make_side(plan, benchmark, build));
    add_suite_vm_options(plan, benchmark, job.sides.back());
    if (job.sides.back().absent && (job.sides.size() > 1 || builds.size() == 1)) {
      throw Error(
          fmt::format("{} does not have the program of {}; only the first variant in COMPARE may lack it",
                      build.info.name, job.name));
    }
    if (job.sides.back().absent) {
      add_note(job, fmt::format("{} does not have this benchmark", build.info.name));
    }
    if (job.sides.size() > 1) {
      compare_with_first(benchmark, builds.front(), build, job);
    }
    for (const auto& note : build.notes) {
      add_note(job, note);
    }
    for (const auto& name : needed_targets(benchmark)) {
      add_note(job, warn_if_unoptimised(build, name));
    }
    if (build.targets.contains(target) && job.emulator.empty() &&
        plan.project.value("CMAKE_CROSSCOMPILING") != "FALSE") {
      job.emulator = build.targets.at(target).emulator;
    }
  }
  return job;
}

Job prepare_job(const Plan& plan, const Declaration& benchmark, const std::vector<std::string>& variants,
                const std::string& config) {
  // A job does not own its builds, so they stay in use until the driver exits.
  static std::shared_ptr<FileLock> in_use;
  std::vector<Build> builds;
  for (const auto& variant : variants) {
    builds.push_back(build_for(plan, benchmark, recipe_in_config(plan, variant, config)));
    in_use = in_use ? in_use : builds.back().in_use;
  }
  return job_on_builds(plan, benchmark, builds, config);
}

std::optional<FileLock> lock_machine(const Job& job) {
  return job.device.empty() ? std::optional(lock_this_machine(FileLock::Mode::exclusive)) : std::nullopt;
}

}  // namespace tandem
