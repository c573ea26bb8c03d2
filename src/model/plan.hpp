#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// One call of a tandem_add_* function, with its generator expressions expanded.
struct Declaration {
  std::string kind;     ///< "benchmark", "variant", "pgo", "device", ...
  std::string name;     ///< Unique within its kind and GROUP.
  fs::path source_dir;  ///< Of the CMakeLists.txt that made the call.
  fs::path build_dir;
  /// The values after each keyword, exactly as written. An option has the value "TRUE".
  std::map<std::string, std::vector<std::string>> fields;

  bool has(const std::string& keyword) const { return fields.contains(keyword); }

  std::vector<std::string> values(const std::string& keyword) const {
    return has(keyword) ? fields.at(keyword) : std::vector<std::string>();
  }

  std::optional<std::string> value(const std::string& keyword) const {
    return has(keyword) ? std::optional(fields.at(keyword).back()) : std::nullopt;
  }

  /// GROUP:NAME, or NAME outside any group.
  std::string id() const { return has("GROUP") ? *value("GROUP") + ":" + name : name; }
};

/// What CMake declared in one build folder, for one configuration.
struct Plan {
  /// Describes the build: its folders are the top-level ones, and its fields are CMake variables, such as
  /// CMAKE_COMMAND and CMAKE_CXX_COMPILER_ID. modules/internal/Plan.cmake lists them.
  Declaration project;
  std::string config;  ///< Empty if the project has no build type.
  std::vector<Declaration> declarations;

  /// Where the driver keeps everything of this build.
  fs::path tandem_dir() const { return project.build_dir / "tandem"; }

  /// In the order of declaration.
  std::vector<const Declaration*> of_kind(const std::string& kind) const {
    std::vector<const Declaration*> found;
    for (const auto& declaration : declarations) {
      if (declaration.kind == kind) {
        found.push_back(&declaration);
      }
    }
    return found;
  }

  /// Null if there is none.
  const Declaration* find(const std::string& kind, const std::string& id) const {
    for (const auto* declaration : of_kind(kind)) {
      if (declaration->id() == id) {
        return declaration;
      }
    }
    return nullptr;
  }
};

}  // namespace tandem
