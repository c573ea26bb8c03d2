#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tandem {

struct ProcessInfo {
  std::string pid;
  std::string program;  ///< Its file's name, cut to fifteen bytes.
  std::string parent;
  std::string identity;  ///< No other process, before or after, has the same.
  bool is_stopped = false;
};

/// Absent if there is no such process.
std::optional<ProcessInfo> describe_process(const std::string& pid);

/// Shortened for a message.
std::string command_line_of(const ProcessInfo& process);

bool is_ancestor(const ProcessInfo& process);

/// Whether this process's parent runs the program.
bool is_started_by(const std::string& program);

/// The identity of the nearest ancestor process that runs the program, or else of the parent.
std::string ancestor_identity(const std::string& program);

/// The command line of the nearest ancestor that runs the program; empty if there is none.
std::vector<std::string> ancestor_arguments(const std::string& program);

bool is_still_running(const std::string& identity);

}  // namespace tandem
