#pragma once

#include <optional>

#include "executor/executor.hpp"

namespace tandem {

/// A step may take this long, or as long as the job allows a launch if that is more.
inline constexpr Seconds longest_step{600};

/// Runs one side's untimed steps, and says why one has failed.
class StepRunner {
 public:
  /// The side is staged. All three must outlive this.
  StepRunner(const Job& job, const Side& side, Executor& executor)
      : job_(job), side_(side), executor_(executor) {}

  /// SETUP, unless it has run already, and then PREPARE. It also sees that the input is there.
  std::optional<Failure> before_launch();

  std::optional<Failure> after_launch() const;

  Seconds setup_time() const { return setup_ ? setup_->time : Seconds(0); }

  /// As `after_launch`, but brief, and in spite of the interrupt.
  void after_interrupt() const;

 private:
  struct Step {
    std::optional<Failure> failure;
    Seconds time{};
  };

  Step run(const std::vector<std::string>& words, const char* keyword,
           std::optional<Seconds> limit = std::nullopt) const;

  const Job& job_;
  const Side& side_;
  Executor& executor_;
  std::optional<Step> setup_;  ///< Once it has run.
};

}  // namespace tandem
