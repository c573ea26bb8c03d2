#pragma once

#include <map>
#include <string>
#include <string_view>

#include "variant/build.hpp"

namespace tandem {

using Defaults = std::map<std::string, std::string>;

/// The defaults that CMake code gives with option() and set(CACHE), as they are written.
Defaults declared_defaults(std::string_view code);

struct ChangedDefault {
  std::optional<std::string> before;
  std::string now;
};

/// The entries whose default differs between the build's commit and the working tree.
std::map<std::string, ChangedDefault> changed_defaults(const Build& build);

/// The entries whose first value, such as a compiler or CMAKE_C_FLAGS_INIT, is set differently by a file that
/// is newer than the build folder.
std::set<std::string> changed_first_values(const Build& build, const fs::path& build_dir);

/// The entries that only the working tree sets with FORCE.
std::set<std::string> newly_forced(const Build& build);

}  // namespace tandem
