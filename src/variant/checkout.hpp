#pragma once

#include <string>

#include "variant/git.hpp"

namespace tandem {

/// Makes the folder hold exactly that commit, submodules included. It becomes a repository of its own that
/// borrows the user's objects, so `git describe` is right there and the user's repository knows nothing of
/// it. An intact earlier checkout is left as it is. Throws Error, and UsageError saying what to fetch.
void check_out(const Git& origin, const std::string& commit, const fs::path& folder);

}  // namespace tandem
