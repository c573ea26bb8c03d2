#pragma once

#include <string>
#include <vector>

#include "variant/build.hpp"

namespace tandem {

/// Finds the targets in the recipe's prebuilt folder, which is only read. It may be any tree that holds files
/// named as in the user's build: a build folder, a copy of one, or an installation. Throws BuildError.
void use_prebuilt(const Project& project, const std::vector<std::string>& targets, Build& build);

}  // namespace tandem
