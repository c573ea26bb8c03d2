#include "variant/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "text/strings.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_visible(const std::string& name, const CacheEntry& entry) {
  const bool steers_driver = name.starts_with("TANDEM_") && name != "TANDEM_USE_PROFILE";
  return entry.type != "INTERNAL" && entry.type != "STATIC" && !steers_driver;
}

/// The tools that CMake finds beside a compiler, and must find again for another.
bool follows_compiler(const std::string& name) {
  return is_one_of(name,
                   {"CMAKE_AR", "CMAKE_RANLIB", "CMAKE_LINKER", "CMAKE_NM", "CMAKE_OBJCOPY", "CMAKE_OBJDUMP",
                    "CMAKE_STRIP", "CMAKE_READELF", "CMAKE_ADDR2LINE", "CMAKE_DLLTOOL", "CMAKE_TAPI"}) ||
         (name.starts_with("CMAKE_") && contains(name, "_COMPILER_") && !name.ends_with("_LAUNCHER") &&
          !name.ends_with("_TARGET"));
}

bool is_left_out(const Project& project, const Recipe& recipe, const std::string& name,
                 const CacheEntry& entry) {
  const bool other_compiler = !recipe.c_compiler.empty() || !recipe.cxx_compiler.empty();
  return !is_visible(name, entry) || std::ranges::count(project.not_forwarded, name) > 0 ||
         (other_compiler && follows_compiler(name)) ||
         is_one_of(name, {"FETCHCONTENT_BASE_DIR", "CMAKE_DEFAULT_BUILD_TYPE", "CMAKE_DEFAULT_CONFIGS",
                          "CMAKE_CROSS_CONFIGS", "CMAKE_CONFIGURATION_TYPES"}) ||
         // vcpkg makes its folder match the manifest, which may be an old one.
         (name.ends_with("VCPKG_INSTALLED_DIR") && fs::exists(project.source_dir / "vcpkg.json"));
}

bool names_output(const std::string& name) {
  return contains(name, "OUTPUT") || name == "CMAKE_INSTALL_PREFIX";
}

/// Something that the build reads, such as a package that Conan or vcpkg put into the user's trees.
bool names_input(const std::string& name, const CacheEntry& entry) {
  return entry.type == "UNINITIALIZED" || entry.type == "FILEPATH" || entry.help.starts_with("Path to a ") ||
         contains(name, "FLAGS") || name.ends_with("_ROOT") || name.ends_with("_INCLUDE_DIR") ||
         name == "CMAKE_MODULE_PATH" || name.starts_with("FETCHCONTENT_SOURCE_DIR_") ||
         name.starts_with("CPM_SOURCE_") || name.starts_with("VCPKG_") ||
         entry.help.starts_with("The directory containing a CMake configuration");
}

/// A toolchain file in the sources is part of the commit. But folders of packages and submodules of tools
/// hold much that git does not, so a variant uses its own only if they have changed.
bool has_own_tool(const Build& build, const std::string& below) {
  const fs::path path = fs::path(below).relative_path();
  bool in_submodule = false;
  for (fs::path parent = path; !parent.empty(); parent = parent.parent_path()) {
    in_submodule |= fs::exists(build.user_root / parent / ".git");
  }
  const bool changed = std::ranges::any_of(
      build.changed, [&](const std::string& file) { return is_inside(file, path) || is_inside(path, file); });
  const fs::path own = build.source_root / path;
  return fs::exists(own) && (changed || (fs::is_regular_file(own) && !in_submodule));
}

/// The entry's value for the variant; absent leaves it to the variant to work out.
std::optional<std::string> forwarded_value(const Project& project, const Build& build,
                                           const std::string& name, const CacheEntry& entry) {
  const auto& user_build = project.build_dir;
  const bool in_build = mentions(entry.value, user_build);
  if (name.starts_with("Tandem_") || (!in_build && !mentions(entry.value, build.user_root))) {
    return entry.value;
  }
  if (names_the_toolchain(name)) {
    return redirect_mentions(entry.value, build.user_root, [&](const std::string& below) {
      const bool is_built =
          user_build != build.user_root && is_inside(build.user_root.generic_string() + below, user_build);
      return !is_built && has_own_tool(build, below)
                 ? std::optional(build.source_root.generic_string() + below)
                 : std::nullopt;
    });
  }
  if (names_output(name) && (in_build || !build.recipe.build_dir.empty())) {
    return redirect_mentions(entry.value, in_build ? user_build : build.user_root,
                             [](const std::string& below) { return variant_build_mark + below; });
  }
  const bool input = names_input(name, entry) && !contains(entry.value, "/CMakeFiles/");
  if (in_build) {
    return input ? std::optional(entry.value) : std::nullopt;
  }
  return redirect_mentions(entry.value, build.user_root, [&](const std::string& below) {
    const auto own = build.source_root.generic_string() + below;
    std::error_code ignored;
    // An input that git does not track is only in the user's tree.
    return input && !names_output(name) && !fs::exists(own, ignored) ? std::nullopt : std::optional(own);
  });
}

void apply_recipe(const Project& project, const Recipe& recipe, CMakeCache& settings) {
  const bool multi_config = project.multi_config;
  if (multi_config || !recipe.build_type.empty()) {
    settings.erase("CMAKE_BUILD_TYPE");
    settings[multi_config ? "CMAKE_CONFIGURATION_TYPES" : "CMAKE_BUILD_TYPE"] = {
        "STRING", recipe.build_type.empty() ? project.config : recipe.build_type};
  }
  if (!recipe.c_compiler.empty()) {
    settings["CMAKE_C_COMPILER"] = {"STRING", recipe.c_compiler};
  }
  if (!recipe.cxx_compiler.empty()) {
    settings["CMAKE_CXX_COMPILER"] = {"STRING", recipe.cxx_compiler};
  }
  for (const auto& assignment : recipe.cache) {
    const auto equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError(
          fmt::format("variant {}: CACHE takes <name>=<value>, not '{}'", recipe.name, assignment));
    }
    const auto colon = std::min(assignment.find(':'), equals);
    auto& entry = settings[assignment.substr(0, colon)];
    entry.value = assignment.substr(equals + 1);
    if (colon < equals) {
      entry.type = assignment.substr(colon + 1, equals - colon - 1);
    }
  }
}

}  // namespace

CMakeCache read_cmake_cache(const fs::path& build_dir) {
  std::ifstream in(build_dir / "CMakeCache.txt");
  CMakeCache cache;
  std::string help;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("//")) {
      help += line.substr(2);
      continue;
    }
    // NAME:TYPE=value. A name with a colon is in double quotes, and a value that ends in a blank in single.
    const bool quoted = line.starts_with('"');
    const auto name_end = quoted ? line.find('"', 1) : line.find(':');
    const auto equals = line.find('=', name_end);
    if (!line.starts_with('#') && equals != std::string::npos) {
      const auto type_start = name_end + (quoted ? 2 : 1);
      auto value = line.substr(equals + 1);
      if (value.size() >= 2 && value.front() == '\'' && value.back() == '\'') {
        value = value.substr(1, value.size() - 2);
      }
      cache[quoted ? line.substr(1, name_end - 1) : line.substr(0, name_end)] = {
          line.substr(type_start, equals - type_start), value, help};
    }
    help.clear();
  }
  return cache;
}

std::map<std::string, std::string> visible_settings(const CMakeCache& cache) {
  std::map<std::string, std::string> settings;
  for (const auto& [name, entry] : cache) {
    if (is_visible(name, entry) && !follows_compiler(name) && !name.starts_with("FETCHCONTENT_")) {
      settings[name] = entry.value;
    }
  }
  return settings;
}

CMakeCache forwardable_settings(const Project& project, const Recipe& recipe) {
  auto cache = read_cmake_cache(project.build_dir);
  std::erase_if(cache,
                [&](const auto& entry) { return is_left_out(project, recipe, entry.first, entry.second); });
  return cache;
}

bool names_the_toolchain(const std::string& name) {
  return is_one_of(name, {"CMAKE_TOOLCHAIN_FILE", "CMAKE_PREFIX_PATH", "CMAKE_PROJECT_TOP_LEVEL_INCLUDES",
                          "CMAKE_MAKE_PROGRAM", "CMAKE_SYSROOT", "CMAKE_FIND_ROOT_PATH", "Tandem_DIR",
                          "Tandem_ROOT"}) ||
         (name.starts_with("CMAKE_") && (name.ends_with("_COMPILER") || name.ends_with("_LAUNCHER")));
}

bool reaches_users_build(const Project& project, const std::string& name, const CacheEntry& entry) {
  return mentions(entry.value, project.build_dir) && !names_the_toolchain(name) && !names_output(name) &&
         names_input(name, entry) && !contains(entry.value, "/CMakeFiles/");
}

CMakeCache variant_settings(const Project& project, const Build& build, const CMakeCache& choices) {
  CMakeCache settings;
  for (const auto& [name, entry] : choices) {
    if (const auto value = forwarded_value(project, build, name, entry)) {
      settings[name] = {entry.type, *value};
    }
  }
  apply_recipe(project, build.recipe, settings);
  return settings;
}

}  // namespace tandem
