#pragma once

#include "model/command.hpp"

namespace tandem {

/// What keeping a copy up to date came to. The paths are relative.
struct Mirrored {
  bool reset = false;              ///< A file that a configure step had changed was put back.
  std::vector<fs::path> left_out;  ///< These are large and not in git.
  std::vector<fs::path> taken_in;  ///< So are these, but they were copied for the complaint's sake.
};

/// Keeps copies beside the copy of what lies beside the original and is named in the copy's CMake code, for
/// projects that reach out of their repository. A large folder is linked instead.
void mirror_siblings(const fs::path& original, const fs::path& copy, const fs::path& store);

/// Keeps `copy` a copy of the sources, for a variant whose build may write to them. Only what has changed is
/// copied. Build folders and `store` are left out. So is what is large and not in git, until there is a
/// failed build's `complaint` and that or the CMake code names it.
Mirrored mirror_sources(const fs::path& original, const fs::path& copy, const fs::path& store,
                        const std::string& complaint);

/// Copies into a checkout the folders that git ignores, the checkout lacks and its CMake code or `complaint`
/// names, such as one of downloaded dependencies. Returns their names.
std::vector<fs::path> copy_ignored_folders(const fs::path& original, const fs::path& checkout,
                                           const fs::path& store, const std::string& complaint);

}  // namespace tandem
