#pragma once

#include "model/command.hpp"

namespace tandem {

/// Puts links beside the copy to what lies beside the original and is named in the copy's CMake code, for
/// projects that reach out of their repository.
void link_siblings(const fs::path& original, const fs::path& copy, const fs::path& store);

/// Keeps `copy` a copy of the sources, for a variant whose build may write to them. Only what has changed is
/// copied. Build folders and `store` are left out, and what is large and not in git is linked.
/// Returns whether a file that a configure step had changed was put back.
bool mirror_sources(const fs::path& original, const fs::path& copy, const fs::path& store);

/// Copies into a checkout the folders that git ignores, the checkout lacks and its CMake code or `complaint`
/// names, such as one of downloaded dependencies. Returns their names.
std::string copy_ignored_folders(const fs::path& original, const fs::path& checkout, const fs::path& store,
                                 const std::string& complaint);

}  // namespace tandem
