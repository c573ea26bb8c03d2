#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// Call it early in main, since a child's peak memory may include its spawner's. Otherwise the spawner starts
/// on first use.
void start_spawner();

/// Runs a program to its end and kills whatever it left running. Throws Interrupted. Not thread-safe.
Output run_process(const Launch& launch);

/// See Executor::run_together.
std::vector<Output> run_processes_together(std::span<const Launch> launches);

/// How a run ended, to follow a subject: "exited with status 3", "was killed by SIGSEGV".
std::string describe_ending(const Output& output);

struct ToolOutput : Output {
  std::string out;
  std::string err;
};

/// Runs git, cmake or the like and keeps all it printed. Unlike a benchmark it may leave a server running,
/// such as a compiler cache's, until the driver exits. Throws Error if the program cannot be started.
ToolOutput run_tool(const Command& command, std::optional<Seconds> timeout = std::nullopt);

/// As run_tool, for several at the same time.
std::vector<ToolOutput> run_tools_together(std::span<const Command> commands, std::optional<Seconds> timeout);

/// As run_tool, for long output: stdout and stderr are appended to the log.
Output run_tool_logged(const Command& command, const fs::path& log);

}  // namespace tandem
