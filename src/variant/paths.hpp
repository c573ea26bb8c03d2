#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/command.hpp"

namespace tandem {

/// Whether the path is the folder or lies in it, by spelling alone.
bool is_inside(const fs::path& path, const fs::path& folder);

/// Whether it is a build folder, or CMake's or Tandem's own part of one.
bool holds_a_build(const fs::path& folder);

/// Whether the folder, or a path in it, occurs in a word such as -I/folder/include or a list of paths.
bool mentions(std::string_view text, const fs::path& folder);

/// Says what to write for a mention, given its part below the folder ("" or "/include"); absent keeps it.
using Redirect = std::function<std::optional<std::string>(const std::string& below)>;

/// Rewrites each mention of the folder. One runs up to a list separator, a quote or the next option.
std::string redirect_mentions(std::string_view text, const fs::path& folder, const Redirect& redirect);

/// Rewrites each mention of the folder to the same place in another.
std::string move_mentions(std::string_view text, const fs::path& from, const fs::path& to);

}  // namespace tandem
