#include "process/run.hpp"

#include <fmt/core.h>

#include <cstring>

#include "model/error.hpp"
#include "process/backend.hpp"
#include "process/file_lock.hpp"
#include "process/spawner.hpp"

namespace tandem {
namespace {

Spawner& main_spawner() {
  static Spawner spawner;
  return spawner;
}

std::vector<Output> run_order(SpawnerOrder order) {
  for (Launch& launch : order.launches) {
    tell_of_locks(launch.command.environment);
  }
  main_spawner().send(std::move(order));
  return main_spawner().receive();
}

std::vector<Output> run_as_tools(const std::vector<Launch>& launches) {
  std::vector<Output> outputs = run_order({launches, Purpose::tool});
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (outputs[index].ending == Ending::not_started) {
      throw Error(fmt::format("{} {}; install it or put it on PATH", launches[index].command.argv.at(0),
                              describe_ending(outputs[index])));
    }
  }
  return outputs;
}

}  // namespace

void start_spawner() { main_spawner(); }

Output run_process(const Launch& launch) { return run_order({{launch}}).at(0); }

std::vector<Output> run_processes_together(std::span<const Launch> launches) {
  return run_order({{launches.begin(), launches.end()}});
}

std::string describe_ending(const Output& output) {
  switch (output.ending) {
    case Ending::exited:
      return fmt::format("exited with status {}", output.code);
    case Ending::signalled:
      return "was killed by " + backend::describe_signal(output.code);
    case Ending::timed_out:
      return fmt::format("timed out after {:.3g} s", output.usage.wall.count());
    case Ending::not_started:
      return fmt::format("could not be started: {}", std::strerror(output.code));
    case Ending::guard:
      return "tried to write a file, open a socket or start a thread or process";
    case Ending::flooded:
      return fmt::format("printed more than the limit of {} MiB", max_log_bytes >> 20);
    case Ending::silent:
      return "printed nothing for too long";
  }
  return "ended";
}

std::vector<ToolOutput> run_tools_together(std::span<const Command> commands,
                                           std::optional<Seconds> timeout) {
  const TemporaryDirectory logs;
  std::vector<Launch> launches;
  for (const Command& command : commands) {
    const std::string stem = (logs.path() / std::to_string(launches.size())).generic_string();
    launches.push_back(
        {.command = command, .timeout = timeout, .log = stem + ".out", .error_log = stem + ".err"});
  }
  std::vector<ToolOutput> outputs;
  for (Output& output : run_as_tools(launches)) {
    const Launch& launch = launches[outputs.size()];
    outputs.push_back(
        {std::move(output), read_bytes(launch.log).value_or(""), read_bytes(launch.error_log).value_or("")});
  }
  return outputs;
}

ToolOutput run_tool(const Command& command, std::optional<Seconds> timeout) {
  return run_tools_together({&command, 1}, timeout).at(0);
}

Output run_tool_logged(const Command& command, const fs::path& log) {
  std::error_code ignored;
  fs::create_directories(log.parent_path(), ignored);
  return run_as_tools({{.command = command, .log = log}}).at(0);
}

}  // namespace tandem
