#pragma once

#include <set>

#include "variant/build.hpp"

namespace tandem {

/// The rules that CMake has written for the build tool, and their text.
std::vector<fs::path> rule_files(const fs::path& build_dir);
std::string build_rules(const fs::path& build_dir);

/// The headers and libraries from outside the project that a build has used, as its build tool recorded them.
std::set<fs::path> outside_inputs(const Project& project, const Build& build);

}  // namespace tandem
