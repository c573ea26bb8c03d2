#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

struct ProfiledBuild {
  std::string compiler_id;  ///< CMake's: "GNU" or "Clang".
  fs::path profile;         ///< Empty if the build arranges for one itself, through tandem_use_profile.
  fs::path tree;
  bool keep_dumps = false;
};

/// Runs one compiler command of the optimised build with the profile, and saves the evidence of its use
/// beside the object. If the compiler fails, writes what it said to `errors` and returns false.
bool compile_with_profile(const ProfiledBuild& build, std::vector<std::string> command, std::ostream& errors);

}  // namespace tandem
