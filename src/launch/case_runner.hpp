#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "launch/budget.hpp"
#include "launch/stage.hpp"

namespace tandem {

struct CaseId {
  std::string name;
  std::string selector;  ///< See CaseObservation.
};

/// This machine or this harness cannot give a metric. The message says what to install or change.
class Unmeasurable : public Error {
 public:
  using Error::Error;
};

/// One side's program failed while something other than time was being measured.
class RunFailure : public Error {
 public:
  RunFailure(std::size_t failed_side, Failure why)
      : Error(why.message), side(failed_side), failure(std::move(why)) {}

  std::size_t side;
  Failure failure;
};

/// A launch of one case that succeeded.
struct CaseTrial {
  Usage usage;
  CaseObservation observed;
  bool alone = true;  ///< The launch ran no other case.

  /// Over all the values that the harness gave; `asked` for each, if it does not say.
  std::int64_t total_iterations(std::int64_t asked) const;
};

/// Launches one case at a time, on any side, apart from the timed rounds. Methods throw RunFailure.
class CaseRunner {
 public:
  /// For a job that has been measured, so that SETUP runs again only on a device, where its work is gone.
  /// Lists each side when it is first needed. The executor must outlive the runner.
  CaseRunner(Job job, Executor& executor);

  /// Borrows the sides that are already staged.
  explicit CaseRunner(const Stage& stage)
      : job_(stage.job), executor_(stage.executor), staged_(stage.runners) {}

  const Job& job() const { return job_; }
  Executor& executor() { return executor_; }
  Traits traits(std::size_t side) { return runner(side).traits(); }

  /// From now on a run that would end later than this throws OutOfTime. Absent lifts the limit.
  void stop_after(std::optional<Seconds> limit);

  Launch prepare(std::size_t side, const CaseId& id, Request request = {});
  /// See Runner::execute for `look`.
  CaseTrial run(std::size_t side, const CaseId& id, Launch launch, const std::function<void()>& look = {});

  /// A request for the same work on every side, however fast each is: one iteration, where that can be asked.
  Request least_work(std::size_t side);

  /// A power of two of iterations that takes about this long. It is worked out once for a case, so that all
  /// sides do the same work.
  std::int64_t iterations_for(std::size_t side, const CaseId& id, Seconds duration);

 private:
  Runner& runner(std::size_t side);

  Job job_;
  Executor& executor_;
  std::span<const std::unique_ptr<Runner>> staged_;
  std::map<std::size_t, Runner> runners_;
  std::map<std::string, double> iteration_ns_;
  std::optional<Budget> limit_;
};

/// The iterations that the second trial ran beyond the first, which were asked for `asked` and twice that.
/// Throws Unmeasurable if there are none, or if other cases ran too.
std::int64_t extra_iterations(const CaseTrial& shorter, const CaseTrial& longer, std::int64_t asked);

/// Throws Unmeasurable if the launch ran other cases too.
void require_alone(const CaseTrial& trial);

}  // namespace tandem
