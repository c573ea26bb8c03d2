#pragma once

#include <optional>

#include "variant/settings.hpp"

namespace tandem {

/// The values that the working tree must be given to arrive at the user's cache. A cache cannot tell a choice
/// from a default, so this configures a copy of the working tree to see what it computes by itself. The
/// answer is kept for as long as the cache and the `steering` files, below `root`, stay the same. Absent if
/// the copy cannot be configured.
std::optional<std::map<std::string, std::string>> find_given_settings(
    const Project& project, const fs::path& root, const std::vector<std::string>& steering);

fs::path probe_log(const Project& project);

}  // namespace tandem
