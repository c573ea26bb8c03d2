#pragma once

#include <map>
#include <string>

#include "model/project.hpp"
#include "variant/build.hpp"

namespace tandem {

struct CacheEntry {
  std::string type;
  std::string value;
  std::string help;
};

using CMakeCache = std::map<std::string, CacheEntry>;

/// Empty if the folder has no CMakeCache.txt.
CMakeCache read_cmake_cache(const fs::path& build_dir);

/// The values that a user could have set: neither CMake's own bookkeeping nor Tandem's.
std::map<std::string, std::string> visible_settings(const CMakeCache& cache);

/// Stands for the variant's build folder, whose name depends on the settings.
inline constexpr const char* variant_build_mark = "/<variant build>";

/// The only place that decides what a variant takes from the user's configuration. Nothing in the result lets
/// the variant write to the user's trees. Needs the build's recipe and source folders.
CMakeCache variant_settings(const Project& project, const Build& build);

}  // namespace tandem
