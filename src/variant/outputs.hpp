#pragma once

#include "variant/build.hpp"

namespace tandem {

// What a variant's build would write to a fixed place outside its own folders goes below <build>/outputs
// instead. modules/scripts/Variant.cmake sees to that for the files of targets.

/// Where the variant keeps what was meant for this path.
fs::path diverted(const Build& build, const fs::path& meant);

/// Rewrites the build's rules so that commands which copy or link files to such places divert them too.
/// `folder` holds the build folder.
void divert_copies(const Build& build, const fs::path& folder);

/// The folders from which the build has diverted a file.
std::vector<fs::path> diverted_folders(const Build& build);

}  // namespace tandem
