#pragma once

#include <memory>
#include <vector>

#include "launch/runner.hpp"

namespace tandem {

/// A job's sides, ready to run on their executor.
struct Stage {
  /// Stages the sides. The job and the executor must outlive the stage.
  Stage(const Job& measured, Executor& place);

  const Job& job;
  Executor& executor;
  Traits traits;
  /// One for each side. Null for one that is absent.
  std::vector<std::unique_ptr<Runner>> runners;
};

/// Takes part in each launch of the timed rounds.
class Rider {
 public:
  virtual ~Rider() = default;

  virtual void before(Runner& /*runner*/, Launch& /*launch*/) {}

  /// Adds samples to the cases of a launch that succeeded. `Launch::filler` tells that it shared its core.
  /// Throwing Error fails those cases on that side.
  virtual void after(Runner& /*runner*/, const Launch& /*launch*/, Trial& /*trial*/) {}
};

}  // namespace tandem
