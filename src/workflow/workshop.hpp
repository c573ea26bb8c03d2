#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>

#include "executor/executor.hpp"
#include "model/progress.hpp"
#include "process/file_lock.hpp"
#include "project/plan.hpp"
#include "variant/build.hpp"

namespace tandem {

/// Workflows build variants, run programs and show progress through this, so that tests can record it
/// instead.
class Workshop {
 public:
  virtual ~Workshop() = default;

  /// As much of the variant as the program needs, which for an outside program is nothing. The caller may
  /// have changed the recipe, as in its commit, but not its name. Throws BuildError and UsageError.
  virtual Build build(const Plan& plan, const Program& program, const Recipe& recipe) = 0;

  /// See job_on_builds.
  virtual Job job_on(const Plan& plan, const Benchmark& benchmark, std::span<const Build> builds,
                     const std::string& config) = 0;

  /// Hold an exclusive lock while timing, and never while building: it waits for every other driver's timing
  /// and building on this machine. A job on a device needs none.
  virtual std::optional<FileLock> lock_machine(const Job& job, FileLock::Mode mode) = 0;

  /// Measures the job wherever it says. The results are stamped, and each failing row has a command that
  /// reproduces it.
  virtual Results measure(const Job& job) = 0;

  /// See explain_failures.
  virtual void explain(const Job& job, Results& results, Seconds limit) = 0;

  /// For runs that are no comparison.
  virtual std::unique_ptr<Executor> executor_for(const Job& job) = 0;

  /// A line of progress, to be shown at once.
  virtual void say(const std::string& line) = 0;
};

/// Starts showing a job's progress, which ends when the result is destroyed.
using WatchJob = std::function<OnProgress(const Job&)>;

/// The one that really builds and measures.
std::unique_ptr<Workshop> make_workshop(std::ostream& progress, WatchJob watch = {}, Announce announce = {});

/// A job, and the builds that it needs to keep in use.
struct BuiltJob {
  std::vector<Build> builds;
  Job job;
};

BuiltJob build_job(Workshop& workshop, const Plan& plan, const Benchmark& benchmark,
                   std::span<const Recipe> recipes, const std::string& config = "");

/// Says when and on what machine the results were taken.
void stamp(Results& results, const std::string& started);

}  // namespace tandem
