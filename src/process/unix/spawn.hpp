#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/files.hpp"

namespace tandem {

struct SpawnRequest {
  std::string program;  ///< A path: PATH is not searched.
  std::vector<std::string> argv;
  std::vector<std::string> environment;  ///< Complete, as NAME=value.
  std::string directory;
  int input = 0;  ///< Descriptors that become the child's first three.
  int output = 1;
  int error = 2;
  std::vector<int> inherited;  ///< Descriptors that become those from `first_inherited_descriptor` up.
  std::optional<int> core;
  bool guarded = false;
  bool allows_threads = false;
  /// A child's peak memory starts at its parent's resident size: under vfork all of it, and under the slower
  /// fork only its private pages.
  bool use_fork = false;
};

/// The words as exec takes them. They must outlive the result.
std::vector<char*> for_exec(const std::vector<std::string>& argv);

/// Resolves the program and the environment. Absent if the program is not on PATH.
std::optional<SpawnRequest> to_spawn_request(const Command& command);

/// Starts a child in a process group of its own. The caller reaps it.
/// Returns its process id, or minus the errno. For a run to its end, use run_process instead.
int spawn(const SpawnRequest& request);

}  // namespace tandem
