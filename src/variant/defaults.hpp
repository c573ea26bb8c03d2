#pragma once

#include <map>
#include <string>
#include <string_view>

#include "variant/git.hpp"

namespace tandem {

/// The defaults that CMake code gives with option() and set(CACHE), as they are written.
std::map<std::string, std::string> declared_defaults(std::string_view code);

/// The cache entries whose default differs between the commit and the working tree, with the working tree's.
/// The cache cannot tell a default from a user's choice, and forwarding a new default to the old commit would
/// hide the very change, be it a flipped option or the version of a dependency.
std::map<std::string, std::string> changed_defaults(const Git& git, const std::string& commit);

}  // namespace tandem
