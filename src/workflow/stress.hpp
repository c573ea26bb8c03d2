#pragma once

#include <functional>
#include <optional>

#include "workflow/lone_job.hpp"

namespace tandem {

struct StressRequest {
  std::string name;
  LoneChoice choice;
  std::uint64_t first = 1;            ///< Iterations are counted from 1.
  std::optional<std::uint64_t> last;  ///< By default its REPEAT.
  std::function<void(std::uint64_t iteration)> on_passed;
};

struct StressOutcome {
  std::optional<std::string> skipped;  ///< The reason.
  std::optional<Failure> failure;
  std::uint64_t reached = 0;  ///< The last iteration that ran.
  std::uint64_t last = 0;     ///< The last that was to run.
  fs::path log;               ///< Holds everything that the last launch printed.

  ExitStatus status() const {
    return failure ? ExitStatus::failed : skipped ? ExitStatus::skipped : ExitStatus::passed;
  }
};

/// Repeats a declared stress run until it fails. Throws Error if it cannot be built.
StressOutcome run_stress(Workshop& workshop, const Plan& plan, const StressRequest& request);

}  // namespace tandem
