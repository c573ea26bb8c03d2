#pragma once

#include <string>

#include "variant/git.hpp"

namespace tandem {

/// Makes the folder hold exactly that commit, submodules included. It becomes a repository of its own that
/// borrows the user's objects, so `git describe` is right there and the user's repository knows nothing of
/// it. Returns false if an earlier checkout was intact. Throws Error, and UsageError saying what to fetch.
bool check_out(const Git& origin, const std::string& commit, const fs::path& folder);

/// The checkout counts as intact with what its own configure and build steps have done to it.
void accept_modifications(const fs::path& folder);

/// Makes a copy of the origin's files such a repository, at the origin's HEAD.
void imitate_repository(const Git& origin, const fs::path& folder);

}  // namespace tandem
