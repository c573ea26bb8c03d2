#include "workflow/workshop.hpp"

#include <fmt/core.h>
#include <ostream>
#include <random>

#include "explain/explain.hpp"
#include "measure/measure.hpp"
#include "process/system.hpp"
#include "project/command_lines.hpp"
#include "project/jobs.hpp"
#include "project/variants.hpp"
#include "variant/side.hpp"
#include "variant/store.hpp"
#include "workflow/pgo/pipeline.hpp"
#include "workflow/ticker.hpp"

namespace tandem {
namespace {

class RealWorkshop : public Workshop {
 public:
  RealWorkshop(std::ostream& progress, WatchJob watch, Announce announce)
      : progress_(progress), watch_(std::move(watch)), announce_(std::move(announce)) {}

  Build build(const Plan& plan, const Program& program, const Recipe& recipe) override {
    const Need need = program_needs(plan.project, program);
    if (need == Need::nothing) {
      return unbuilt_variant(plan.project, recipe);
    }
    const std::string work = "building " + (recipe.is_nameless_commit() ? "a commit" : recipe.name);
    const OnProgress show = watch_ ? watch_({.name = work}) : [](const Progress&) {};
    show({});
    // A ticker would write into the lines that PGO prints for its steps.
    if (const Pgo* pgo = pgo_of(plan, recipe.name); pgo != nullptr && need == Need::build) {
      return build_pgo_variant(*this, plan, *pgo, recipe, program.needed_targets());
    }
    const Ticker ticker(show);
    return need == Need::sources ? check_out_variant(plan.project, recipe)
                                 : build_variant(plan.project, recipe, program.needed_targets(), announce_);
  }

  Job job_on(const Plan& plan, const Benchmark& benchmark, std::span<const Build> builds,
             const std::string& config) override {
    return job_on_builds(plan, benchmark, builds, config);
  }

  std::optional<FileLock> lock_machine(const Job& job, FileLock::Mode mode) override {
    return job.device.empty() ? std::optional(lock_this_machine(mode)) : std::nullopt;
  }

  Results measure(const Job& job) override {
    const std::string started = timestamp_now();
    Results results = tandem::measure(job, *executor_for(job), watch_ ? watch_(job) : OnProgress());
    stamp(results, started);
    add_reproduce_commands(job, results);
    return results;
  }

  void explain(const Job& job, Results& results, Seconds limit) override {
    explain_failures(job, results, limit);
  }

  std::unique_ptr<Executor> executor_for(const Job& job) override {
    require_core(job);
    return make_executor(job);
  }

  void say(const std::string& line) override { progress_ << line << std::endl; }

 private:
  std::ostream& progress_;
  WatchJob watch_;
  Announce announce_;
};

}  // namespace

std::unique_ptr<Workshop> make_workshop(std::ostream& progress, WatchJob watch, Announce announce) {
  return std::make_unique<RealWorkshop>(progress, std::move(watch), std::move(announce));
}

BuiltJob build_job(Workshop& workshop, const Plan& plan, const Benchmark& benchmark,
                   std::span<const Recipe> recipes, const std::string& config) {
  BuiltJob built;
  for (const Recipe& recipe : recipes) {
    built.builds.push_back(workshop.build(plan, benchmark.program, recipe));
  }
  built.job = workshop.job_on(plan, benchmark, built.builds, config);
  return built;
}

void stamp(Results& results, const std::string& started) {
  results.run = fmt::format("{}-{:08x}", started, std::random_device()());
  results.started = started;
  results.machine = describe_machine();
}

}  // namespace tandem
