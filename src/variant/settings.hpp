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

/// The entries of the user's cache that a variant could take.
CMakeCache forwardable_settings(const Project& project, const Recipe& recipe);

/// Whether the entry says which tools and packages to build with, before the project's code has run.
bool names_the_toolchain(const std::string& name);

/// Whether a variant that took the entry would use something in the user's build folder.
bool reaches_users_build(const Project& project, const std::string& name, const CacheEntry& entry);

/// The user's choices with the variant's own paths, and then its recipe. Needs the build's source folders.
CMakeCache variant_settings(const Project& project, const Build& build, const CMakeCache& choices);

}  // namespace tandem
