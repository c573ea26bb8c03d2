#pragma once

#include <optional>

#include "variant/build.hpp"

namespace tandem {

/// Where the variant has, or would have, this file or folder of the user's. Absent if it lies outside the
/// user's trees and is no output of the build, or if the variant has no such tree of its own.
std::optional<fs::path> own_counterpart(const Project& project, const Build& build, const fs::path& users);

/// The reverse, for a file in the variant's own trees.
std::optional<fs::path> users_counterpart(const Project& project, const Build& build, const fs::path& own);

/// Whether the file lies in the user's build folder, as against among the sources.
bool is_in_users_build(const Project& project, const fs::path& file);

}  // namespace tandem
