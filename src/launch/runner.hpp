#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "executor/executor.hpp"
#include "harness/harness.hpp"
#include "launch/steps.hpp"
#include "process/files.hpp"

namespace tandem {

/// One finished launch.
struct Trial {
  Command command;
  Output output;
  Observation observation;         ///< Empty on failure. A timed process is one case, named after the job.
  std::optional<Failure> failure;  ///< It crashed, hung, exited non-zero or printed nothing readable.

  bool matched_nothing = false;  ///< The harness left its result file empty: it knows none of the selectors.

  /// A failure with this launch's command and output.
  Failure failing(std::string message) const;
};

/// Runs one side through its harness on an executor. Everything that launches a benchmark goes through here:
/// timed rounds, counters, profiles, scoring, training and stress runs.
class Runner {
 public:
  /// Stages the side. The job and the executor must outlive the runner.
  Runner(const Job& job, const Side& side, Executor& executor);

  Traits traits() const { return harness_->traits(); }

  /// The side as the target sees it. A caller may add to its launcher or environment.
  Side& side() { return side_; }

  /// Learns the framework's version and lists the selectors that pass the filter; call it before `prepare`.
  /// A harness that cannot list gives one empty selector, which runs everything.
  std::variant<std::vector<std::string>, Failure> list(std::optional<Seconds> limit = std::nullopt);

  /// Whether `list` failed only because there was nothing to list.
  bool listed_nothing() const { return listed_nothing_; }

  /// Whether the program could be started at all, on any launch so far.
  bool has_started() const { return started_; }

  /// What it costs to launch the program and run no case, as far as `list` could tell.
  Seconds startup() const { return startup_; }

  /// The launch with which `list` learnt the version, and its exit status. Absent if there was none.
  const std::optional<std::pair<Launch, int>>& version_run() const { return version_run_; }

  /// See Harness.
  std::optional<Seconds> own_sample_time() const { return harness_->own_sample_time(side_.command); }
  std::vector<std::string> companions(const std::string& selector) const {
    return harness_->companions(selector);
  }

  /// The launch for a request, with the result file and time-out filled in. The caller may adjust it.
  /// Launches that are under way at the same time need different lanes.
  /// `program` replaces the side's command.
  Launch prepare(Request request, std::size_t lane = 0, const std::optional<Command>& program = std::nullopt);

  /// Empty if the harness writes none. A request that names a result file must arrange that it is this one.
  fs::path result_file(std::size_t lane) const;

  /// Runs a launch by itself, between the side's steps. `look` is called before the clean-up. If a step
  /// fails, `finish` tells.
  Output execute(const Launch& launch, const std::function<void()>& look = {});

  /// Reads the results of the launch that was last prepared for this lane.
  Trial finish(const Launch& launch, Output output, std::size_t lane = 0);

  /// The cases that a launch had finished when it stopped early; none if that cannot be told.
  Observation read_unfinished(std::size_t lane) const;

  /// See `result_places` of a harness.
  std::vector<std::size_t> result_places(const fs::path& output, const Observation& cases) const;

  /// What has been spent on SETUP and on launches that timed out, which no round will cost again.
  Seconds one_off_time() const { return steps_.setup_time() + timed_out_; }

  /// Runs the launch and finishes it.
  Trial run(const Launch& launch, const std::function<void()>& look = {}) {
    return finish(launch, execute(launch, look));
  }

 private:
  /// The launcher is added last, so that a harness never takes its words for the program's flags.
  std::optional<Command> launched(std::optional<Command> command) const;
  Launch inquiry(const Command& command, Seconds timeout) const;
  Observation read_results(const Launch& launch, std::size_t lane);
  bool prints_results(const Launch& launch) const;
  Failure nothing_selected() const;

  const Job& job_;
  Executor& executor_;
  Side side_;
  StepRunner steps_;
  std::optional<Failure> failed_step_;  ///< Of the last launch.
  std::unique_ptr<Harness> harness_;
  TemporaryDirectory logs_;
  std::optional<std::pair<Launch, int>> version_run_;
  bool filtered_by_listing_ = false;
  bool listed_nothing_ = false;
  bool started_ = false;
  Seconds startup_{};
  Seconds timed_out_{};
};

}  // namespace tandem
