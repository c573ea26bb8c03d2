#include "project/jobs.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "process/system.hpp"
#include "project/devices.hpp"
#include "project/vm_options.hpp"
#include "variant/differences.hpp"
#include "variant/side.hpp"

namespace tandem {
namespace {

/// How many tests can fail a run that has this benchmark in it. `ctest -L bench` has no opt-in ones.
std::size_t gates_in_run(const Plan& plan, const Benchmark& benchmark) {
  const bool with_opt_in = benchmark.opt_in || environment_variable("TANDEM_OPT_IN");
  std::size_t count = 0;
  for (const Benchmark& other : plan.benchmarks) {
    if ((with_opt_in || !other.opt_in) && !other.job.policy.report_only && !other.skip) {
      count += std::max<std::size_t>(1, other.configs.size());
    }
  }
  return std::max<std::size_t>(1, count);
}

void add_note(Job& job, const std::optional<std::string>& note) { note_once(job.notes, note.value_or("")); }

void compare_with_first(const Program& program, const Build& first, const Build& build, Job& job) {
  const auto& old_side = job.sides.front();
  auto& side = job.sides.back();
  if (old_side.absent) {
    return;
  }
  side.identical = runs_identically(program, first, old_side, build, side);
  add_note(job, describe_differences(first, build));
  if (program.target.empty() && side.info.command == old_side.info.command) {
    add_note(job, fmt::format("warning: {} and {} run the very same command; name the project's program in "
                              "COMMAND, or its targets in DEPENDS",
                              old_side.info.name, side.info.name));
  }
}

}  // namespace

std::string job_name(const Plan& plan, const Benchmark& benchmark, const std::string& config) {
  const auto namesakes = std::ranges::count(plan.benchmarks, benchmark.name, &Benchmark::name);
  return (namesakes > 1 ? benchmark.id() : benchmark.name) + (config.empty() ? "" : "." + config);
}

std::vector<std::string> words_for(const Plan& plan, const Benchmark& benchmark, const std::string& config,
                                   const std::string& old_commit, const std::string& new_commit) {
  std::vector<std::string> words{"-B", plan.project.build_dir.generic_string()};
  for (const auto& [flag, value] : {std::pair("-C", plan.project.multi_config ? plan.project.config : ""),
                                    {"--build-type", config},
                                    {"--old", old_commit},
                                    {"--new", new_commit}}) {
    if (!value.empty()) {
      words.insert(words.end(), {flag, value});
    }
  }
  std::ranges::copy(benchmark.overrides.words(), std::back_inserter(words));
  words.insert(words.end(), benchmark.id().starts_with('-') ? 1 : 0, "--");
  words.push_back(job_name(plan, benchmark));
  return words;
}

Job declared_job(const Plan& plan, const Benchmark& benchmark, const std::string& config) {
  if (benchmark.fault) {
    throw UsageError(*benchmark.fault);
  }
  Job job = benchmark.job;
  job.name = job_name(plan, benchmark, config);
  job.group = benchmark.group;
  job.config = config;
  job.device.clear();  // until it has been resolved to a URL
  job.policy.false_alarm_rate /= static_cast<double>(gates_in_run(plan, benchmark));
  return job;
}

Job job_on_builds(const Plan& plan, const Benchmark& benchmark, std::span<const Build> builds,
                  const std::string& config) {
  auto job = declared_job(plan, benchmark, config);
  if (!benchmark.job.device.empty()) {
    assign_device(job, plan, benchmark.job.device);
  }
  const Program& program = benchmark.program;
  for (const auto& build : builds) {
    job.sides.push_back(make_side(plan.project, program, build, !job.device.empty()));
    add_suite_vm_options(benchmark, job.sides.back());
    if (job.sides.back().absent && (job.sides.size() > 1 || builds.size() == 1)) {
      throw Error(
          fmt::format("{} does not have the program of {}; only the first variant in COMPARE may lack it",
                      build.info.name, job.name));
    }
    if (job.sides.back().absent) {
      add_note(job, fmt::format("{} does not have this benchmark", build.info.name));
    }
    if (job.sides.size() > 1) {
      compare_with_first(program, builds.front(), build, job);
    }
    for (const auto& note : build.notes) {
      add_note(job, note);
    }
    for (const auto& part : build.uncompared) {
      note_once(job.uncompared, part);
    }
    for (const auto& name : program.needed_targets()) {
      add_note(job, warn_if_unoptimised(build, name));
    }
    if (build.targets.contains(program.target) && job.emulator.empty() && plan.project.cross_compiling) {
      job.emulator = build.targets.at(program.target).emulator;
    }
  }
  benchmark.overrides.apply_to_sides(job);
  return job;
}

}  // namespace tandem
