#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

struct Compiler {
  fs::path path;
  std::string id;  ///< CMake's: "GNU", "Clang", ...
  std::string version;
};

/// The user's CMake project, in one build folder and one configuration.
struct Project {
  fs::path source_dir;
  fs::path build_dir;
  std::string config;  ///< Empty if the project has no build type.
  bool multi_config = false;
  bool cross_compiling = false;
  std::string cmake = "cmake";
  std::string cmake_version;
  std::string generator;
  std::map<std::string, Compiler> compilers;  ///< By language: "C", "CXX".
  fs::path modules_dir;                       ///< Of the Tandem modules that it included.
  std::vector<std::string> fetched_content;   ///< <name>=<hash>=<folder>, for each FetchContent download.
  std::vector<std::string> not_forwarded;     ///< TANDEM_NOT_FORWARDED.

  // Each of these comes from the environment, or else from CMake, and is empty if neither sets it.
  std::string baseline;   ///< TANDEM_BASELINE.
  std::string cache_dir;  ///< TANDEM_CACHE_DIR.
  std::string explain;    ///< TANDEM_EXPLAIN.

  /// Where the driver keeps everything of this build.
  fs::path tandem_dir() const { return build_dir / "tandem"; }
};

/// What a benchmark or a stress run starts, as the user's own build has it.
struct Program {
  fs::path source_dir;  ///< Of the CMakeLists.txt that declared it.
  std::string target;   ///< Empty if it has a `command` instead.
  std::vector<std::string> command;
  std::vector<std::string> depends;
  std::vector<std::string> launcher;
  std::vector<std::string> args;
  std::vector<std::string> environment;  ///< NAME=value.
  fs::path directory;
  Steps steps;
  fs::path input;

  /// The target, then `depends`.
  std::vector<std::string> needed_targets() const {
    auto targets = depends;
    targets.insert(targets.begin(), target.empty() ? 0 : 1, target);
    return targets;
  }
};

}  // namespace tandem
