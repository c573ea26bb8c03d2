#include "launch/runner.hpp"

#include <fmt/core.h>

#include <fstream>
#include <utility>

#include "harness/result_places.hpp"
#include "harness/versus.hpp"
#include "process/run.hpp"
#include "sampling/activity.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

Failure failure_of(const Command& command, const Output& output, std::string message) {
  return {std::move(message), to_shell(command), output.tail};
}

Failure failed_ending(const Command& command, const Output& output) {
  const char* advice = "";
  if (output.ending == Ending::timed_out) {
    advice = "; raise TIMEOUT (--timeout) or shrink the input";
  } else if (output.ending == Ending::not_started) {
    advice = "; check the program's path and permissions, and the working directory";
  }
  Failure failure = failure_of(command, output, describe_ending(output) + advice);
  failure.limit = output.ending == Ending::timed_out ? Failure::Limit::timeout : Failure::Limit::none;
  return failure;
}

/// A launcher such as env, taskset or a shell exits with 126 or 127 when it cannot start the program.
bool has_begun(const Side& side, const Output& output) {
  const bool launcher_failed =
      !side.launcher.empty() && output.ending == Ending::exited && (output.code == 126 || output.code == 127);
  return output.ending != Ending::not_started && !launcher_failed;
}

}  // namespace

Failure Trial::failing(std::string message) const { return failure_of(command, output, std::move(message)); }

Runner::Runner(const Job& job, const Side& side, Executor& executor)
    : job_(job),
      executor_(executor),
      side_(executor.stage(side, job.data)),
      steps_(job, side_, executor),
      harness_(side.versus.empty() ? make_harness(job.harness) : make_contestant(job, side)) {}

Output Runner::execute(const Launch& launch, const std::function<void()>& look) {
  failed_step_ = steps_.before_launch();
  if (failed_step_) {
    return {.ending = Ending::not_started};
  }
  Output output;
  try {
    output = executor_.run(launch);
  } catch (const Interrupted&) {
    steps_.after_interrupt();
    throw;
  }
  timed_out_ += output.ending == Ending::timed_out ? output.usage.wall : Seconds(0);
  if (look) {
    look();
  }
  // A program that failed may have left nothing to clean up, and its own failure says more.
  if (auto failure = steps_.after_launch(); output.succeeded()) {
    failed_step_ = std::move(failure);
  }
  return output;
}

/// A launch that only asks the program something, and to which 0 is always a good answer.
Launch Runner::inquiry(const Command& command, Seconds timeout) const {
  Launch launch{
      .command = command, .input = side_.input, .good_statuses = job_.exit_statuses, .timeout = timeout};
  launch.good_statuses.push_back(0);
  return launch;
}

fs::path Runner::result_file(std::size_t lane) const {
  // The folder's random name is unique, and as long for one side as for the other.
  return traits().writes_result_file
             ? executor_.scratch() / logs_.path().filename().replace_extension(fmt::format("result{}", lane))
             : fs::path();
}

std::variant<std::vector<std::string>, Failure> Runner::list(std::optional<Seconds> limit) {
  const Seconds timeout =
      std::min(job_.policy.timeout.value_or(traits().timeout), limit.value_or(Seconds::max()));
  const Source log{logs_.path() / "log", "the benchmark's listing"};
  if (const auto command = launched(harness_->version_command(side_.command))) {
    Launch launch = inquiry(*command, timeout);
    launch.log = log.path;
    const Output output = execute(launch);
    started_ |= has_begun(side_, output);
    if (failed_step_ && output.ending == Ending::not_started) {
      return *failed_step_;
    }
    if (output.ending != Ending::exited) {
      return failed_ending(*command, output);
    }
    harness_->learn(log);
    startup_ = busy_time(output.usage);
    version_run_ = {inquiry(*command, timeout), output.code};
  }
  const auto command = launched(harness_->list_command(side_.command));
  if (!command) {
    if (traits().measures_process && !Regex(job_.harness.filter, "the filter").search(job_.name)) {
      return Failure{
          fmt::format("is timed as one case, '{}', which the filter '{}' does not match; name its HARNESS "
                      "(--harness), or drop the filter",
                      job_.name, job_.harness.filter)};
    }
    return std::vector<std::string>{""};
  }
  filtered_by_listing_ = true;
  Launch launch = inquiry(*command, timeout);
  launch.log = log.path;
  launch.error_log = logs_.path() / "errors";
  const Output output = execute(launch);
  started_ |= has_begun(side_, output);
  if (failed_step_ && output.ending == Ending::not_started) {
    return *failed_step_;
  }
  // One run may have been disturbed.
  startup_ = std::min(busy_time(output.usage), version_run_ ? 3 * startup_ : Seconds::max());
  if (!harness_->listing_succeeded(output)) {
    return failed_ending(*command, output);
  }
  try {
    auto selectors = harness_->parse_list(log);
    if (!selectors.empty()) {
      return selectors;
    }
    Failure nothing = nothing_selected();
    nothing.command = to_shell(*command);
    nothing.output = output.tail;
    listed_nothing_ = true;
    return nothing;
  } catch (const Error& error) {
    return failure_of(*command, output, error.what());
  }
}

Launch Runner::prepare(Request request, std::size_t lane, const std::optional<Command>& program) {
  std::erase(request.selectors, "");
  const Traits kind = traits();
  const bool printed = !kind.writes_result_file || request.print_results;
  if (!printed) {
    executor_.remove(result_file(lane));
    request.result_file = request.result_file.empty() ? result_file(lane) : request.result_file;
  }
  const auto log = [&](const char* name) { return logs_.path() / fmt::format("{}{}", name, lane); };
  return {.command = *launched(harness_->command(program ? *program : side_.command, request)),
          .input = side_.input,
          .good_statuses = job_.exit_statuses,
          .timeout = job_.policy.timeout.value_or(kind.timeout),
          .core = job_.policy.core,
          .log = printed && !kind.measures_process ? log("log") : fs::path(),
          .error_log = printed && kind.writes_result_file ? log("errors") : fs::path(),
          .is_sample = kind.measures_process};
}

bool Runner::prints_results(const Launch& launch) const {
  return !traits().writes_result_file || !launch.error_log.empty();
}

Trial Runner::finish(const Launch& launch, Output output, std::size_t lane) {
  Trial trial{.command = launch.command, .output = std::move(output)};
  started_ |= has_begun(side_, trial.output);
  if (failed_step_) {
    trial.failure = std::exchange(failed_step_, std::nullopt);
  } else if (!trial.output.succeeded()) {
    trial.failure = failed_ending(trial.command, trial.output);
    if (trial.output.ending == Ending::exited && traits().measures_process &&
        has_begun(side_, trial.output)) {
      trial.failure->message += "; if that means success, say so with EXIT_STATUS (--exit-status)";
    }
  } else if (traits().measures_process) {
    const Sample time{{"time", "ns"}, {trial.output.usage.wall.count() * 1e9}};
    trial.observation = {{.name = job_.name, .samples = {time}}};
  } else {
    try {
      trial.observation = read_results(launch, lane);
      trial.matched_nothing = trial.observation.empty() && !prints_results(launch) &&
                              executor_.file_size(result_file(lane)) == 0U;
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      trial.failure = trial.failing(error.what());
    }
  }
  return trial;
}

Observation Runner::read_unfinished(std::size_t lane) const {
  const auto file = traits().closing.empty() ? std::nullopt : executor_.fetch(result_file(lane));
  if (!file) {
    return {};
  }
  std::ofstream(*file, std::ios::app) << traits().closing;
  try {
    return harness_->parse({*file, "its result file"});
  } catch (const Error&) {
    return {};
  }
}

std::vector<std::size_t> Runner::result_places(const fs::path& output, const Observation& cases) const {
  return tandem::result_places(*harness_, read_bytes(output).value_or(""), cases);
}

Observation Runner::read_results(const Launch& launch, std::size_t lane) {
  const bool printed = prints_results(launch);
  const auto file = printed ? launch.log : executor_.fetch(result_file(lane));
  if (!file) {
    throw Error(fmt::format("wrote no results; check that it is a {} program", job_.harness.name));
  }
  Observation observation = harness_->parse({*file, printed ? "its output" : "its result file"});
  if (!filtered_by_listing_) {
    if (!job_.harness.filter.empty()) {
      const Regex filter(job_.harness.filter, "the filter");
      std::erase_if(observation, [&](const CaseObservation& seen) { return !filter.search(seen.name); });
    }
    if (observation.empty()) {
      throw Error(nothing_selected().message);
    }
  }
  return observation;
}

std::optional<Command> Runner::launched(std::optional<Command> command) const {
  if (command) {
    command->argv.insert(command->argv.begin(), side_.launcher.begin(), side_.launcher.end());
  }
  return command;
}

Failure Runner::nothing_selected() const {
  if (job_.harness.filter.empty()) {
    return {fmt::format("has no cases; check that it is a {} program", job_.harness.name)};
  }
  return {fmt::format("has no case that matches the filter '{}'; correct FILTER (--filter)",
                      job_.harness.filter)};
}

}  // namespace tandem
