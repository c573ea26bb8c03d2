#pragma once

#include <set>

#include "measure/measure.hpp"
#include "project/jobs.hpp"
#include "support/fake_executor.hpp"
#include "workflow/workshop.hpp"

namespace tandem::fake {

/// Builds nothing and starts nothing, and records what it is asked. A side's program is named after its
/// variant, or its commit if it has one.
class RecordingWorkshop : public Workshop {
 public:
  std::set<std::string> unbuildable;
  Behaviour behaviour = [](const Command&) { return Printed{"case a 100\n"}; };

  std::vector<std::string> calls;
  std::vector<Job> jobs;
  std::vector<Launch> launches;

  Build build(const Plan& /*plan*/, const Program& /*program*/, const Recipe& recipe) override {
    const std::string name = recipe.git_ref.empty() ? recipe.name : recipe.git_ref;
    calls.push_back("build " + name);
    if (unbuildable.contains(name)) {
      throw BuildError(name + " does not build\nits log");
    }
    return {.recipe = recipe, .info = {.name = recipe.name}, .build_dir = name};
  }

  Job job_on(const Plan& plan, const Benchmark& benchmark, std::span<const Build> builds,
             const std::string& config) override {
    Job job = declared_job(plan, benchmark, config);
    for (const Build& built : builds) {
      Side& side =
          job.sides.emplace_back(Side{.info = built.info, .command = {.argv = benchmark.program.args}});
      side.command.argv.insert(side.command.argv.begin(), built.build_dir.generic_string());
    }
    return job;
  }

  std::optional<FileLock> lock_machine(const Job& /*job*/, FileLock::Mode mode) override {
    calls.emplace_back(mode == FileLock::Mode::exclusive ? "lock" : "share");
    return std::nullopt;
  }

  Results measure(const Job& job) override {
    calls.emplace_back("measure");
    jobs.push_back(job);
    return tandem::measure(job, *executor_for(job));
  }

  void explain(const Job& /*job*/, Results& /*results*/, Seconds /*limit*/) override {
    calls.emplace_back("explain");
  }

  std::unique_ptr<Executor> executor_for(const Job& /*job*/) override {
    return std::make_unique<RecordingExecutor>(launches, behaviour);
  }

  void say(const std::string& /*line*/) override {}
};

}  // namespace tandem::fake
