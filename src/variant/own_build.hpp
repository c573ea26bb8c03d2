#pragma once

#include <string>
#include <vector>

#include "variant/build.hpp"

namespace tandem {

/// Configures and builds checked-out sources in a folder of their own, and completes the build's fields.
/// An interrupted or damaged folder is started afresh.
void build_in_own_folder(const Project& project, const std::vector<std::string>& targets, Build& build);

}  // namespace tandem
