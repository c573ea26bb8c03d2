#pragma once

#include <optional>

#include "cli/suites/lone_job.hpp"
#include "launch/runner.hpp"
#include "text/regex.hpp"

namespace tandem {

/// Why a stress run cannot take place, such as that its suite has no kit.
std::optional<std::string> reason_to_skip_stress(const Plan& plan, const Declaration& stress);

/// A declared stress run, built and staged.
class Stress {
 public:
  /// `arguments` has the options of lone_job_options. Throws Error.
  Stress(const Plan& plan, const Declaration& stress, const Arguments& arguments);

  /// Runs one iteration, counted from 1, and says why it failed if it did.
  std::optional<Failure> run(std::uint64_t iteration);

  /// False while the harness has skipped every case.
  bool ran_any_case() const { return ran_any_case_; }

  /// Holds everything that the last launch printed.
  const fs::path& log() const { return log_; }

 private:
  std::optional<Failure> run_selector(const std::string& selector);
  std::optional<std::string> check_patterns() const;

  std::vector<Regex> successes_;
  std::vector<Regex> failures_;
  fs::path log_;
  LoneJob lone_;
  std::unique_ptr<Executor> executor_;
  Runner runner_;
  Side staged_;
  std::vector<std::string> selectors_;
  bool ran_any_case_ = false;
};

}  // namespace tandem
