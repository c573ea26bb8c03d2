#pragma once

#include "variant/build.hpp"

namespace tandem {

// A build folder that is older than a change may not follow it, although a new folder would.

/// Whether the file was written after the build folder was first configured.
bool is_newer_than_build(const fs::path& file, const fs::path& build_dir);

/// A file of the change that is newer than the build folder, and that one of its commands seems to copy or to
/// generate from. Empty if there is none.
std::string input_it_may_have_missed(const Build& build, const Build& changed_from);

}  // namespace tandem
