#pragma once

#include <map>
#include <string>
#include <string_view>

#include "variant/build.hpp"

namespace tandem {

using Defaults = std::map<std::string, std::string>;

/// The defaults that CMake code gives with option() and set(CACHE), as they are written.
Defaults declared_defaults(std::string_view code);

/// Those in all the CMake files of a folder of sources.
Defaults defaults_in_tree(const fs::path& folder);

/// The old and the new default of each entry for which the build's commit and the working tree differ.
std::map<std::string, std::pair<std::string, std::string>> changed_defaults(const Build& build);

}  // namespace tandem
