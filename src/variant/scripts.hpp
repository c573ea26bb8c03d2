#pragma once

#include "variant/build.hpp"

namespace tandem {

// What git does not track may be made by one of the project's scripts, outside its build.

/// The scripts in git that name the file or folder.
std::vector<std::string> scripts_naming(const Build& build, const std::string& name);

/// For each of the user's untracked files or folders that the variant uses, says that it is not compared if a
/// script seems to make it from something that has changed.
void report_generated(const Build& build, const std::set<fs::path>& taken,
                      std::vector<std::string>& uncompared);

}  // namespace tandem
