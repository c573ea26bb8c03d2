#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launch/case_runner.hpp"
#include "profile/stripped_copies.hpp"
#include "profile/valgrind.hpp"

namespace tandem {

struct Profile {
  Costs costs;                  ///< For each iteration of a harness's case, or for one run of a program.
  std::int64_t iterations = 1;  ///< What the counts were divided by.
  bool per_iteration = false;
  Scope scope = Scope::program;

  /// Says that the counts are simulated, and what they cover.
  std::string describe() const;
};

/// Why Valgrind cannot run this job's programs, and what to do; absent if it can.
std::optional<std::string> why_not_simulated(const Job& job);

/// Counts what a case executes, under Valgrind. A harness's start-up and calibration are left out: by
/// counting only Google Benchmark's last timed loop, or by subtracting a run of half as many iterations.
class Profiler {
 public:
  /// Simulates what the metrics need, and always instructions. With `with_calls` it also tells who called
  /// whom.
  Profiler(const Job& job, Executor& executor, std::vector<std::string> metrics, bool with_calls = false);

  CaseRunner& runner() { return runner_; }

  /// Whether `profile` can tell the case's own work from the harness's. If not, it counts the whole program.
  bool isolates_cases(std::size_t side);

  /// Whether a side had to be run without its debug information, so that files and lines are unknown.
  bool lost_debug_information() const { return !stripped_.empty(); }

  /// Throws Unmeasurable, RunFailure and OutOfTime.
  Profile profile(std::size_t side, const CaseId& id);

 private:
  struct Simulated {
    CaseTrial trial;
    std::vector<CostFile> files;
  };

  Simulated simulate_once(std::size_t side, const CaseId& id, const Request& request, Scope scope);
  Simulated simulate(std::size_t side, const CaseId& id, const Request& request, Scope scope);
  Profile whole_program(std::size_t side, const CaseId& id);
  std::optional<Profile> timed_loop(std::size_t side, const CaseId& id, Request request);
  std::optional<Profile> long_timed_loop(std::size_t side, const CaseId& id);
  Profile difference(std::size_t side, const CaseId& id);

  CaseRunner runner_;
  std::vector<std::string> metrics_;
  std::map<std::size_t, StrippedCopies> stripped_;  ///< By side.
  Scope program_scope_;
  bool has_timed_loops_;
};

}  // namespace tandem
