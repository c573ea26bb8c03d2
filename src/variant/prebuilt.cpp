#include "variant/prebuilt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "text/strings.hpp"
#include "variant/cmake.hpp"
#include "variant/paths.hpp"
#include "variant/settings.hpp"

namespace tandem {
namespace {

/// The files of that name in the tree, apart from CMake's and Tandem's own.
std::vector<fs::path> files_named(const fs::path& tree, const fs::path& name) {
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(tree, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    const auto& path = entry->path();
    if (path.filename() == "CMakeFiles" || path == tree / "tandem") {
      entry.disable_recursion_pending();
    } else if (path.filename() == name && entry->is_regular_file()) {
      found.push_back(path);
    }
  }
  return found;
}

/// The prebuilt folder's copy of a file of the user's build: at the same place, or the only one of its name.
std::optional<fs::path> counterpart(const Project& project, const Build& build, const fs::path& file) {
  auto same_place = build.build_dir / file.lexically_relative(project.build_dir);
  if (is_inside(file, project.build_dir) && fs::is_regular_file(same_place)) {
    return same_place;
  }
  auto found = files_named(build.build_dir, file.filename());
  if (found.size() > 1) {
    const auto config = build.recipe.build_type.empty() ? project.config : build.recipe.build_type;
    const auto match = std::ranges::find(found, fs::path(config),
                                         [](const fs::path& path) { return path.parent_path().filename(); });
    if (match == found.end()) {
      throw BuildError(
          fmt::format("variant {} has both {} and {}; point BUILD_DIR at a folder with one of them",
                      build.recipe.name, found[0].generic_string(), found[1].generic_string()));
    }
    return *match;
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

void locate_like_the_users(const Project& project, const std::string& name, const BuiltTarget& users,
                           Build& build) {
  BuiltTarget target{.emulator = users.emulator};
  if (!users.file.empty()) {
    const auto file = counterpart(project, build, users.file);
    // Nothing shows that it is new rather than unbuilt, and calling it new would pass for ever.
    if (!file) {
      throw BuildError(fmt::format("variant {} has no file called {} in {}; build the target {} there",
                                   build.recipe.name, users.file.filename().generic_string(),
                                   build.build_dir.generic_string(), name));
    }
    target.file = *file;
  }
  for (const auto& library : users.libraries) {
    if (const auto file = counterpart(project, build, library)) {
      target.libraries.push_back(*file);
    }
  }
  build.targets[name] = target;
}

}  // namespace

void use_prebuilt(const Project& project, const std::vector<std::string>& targets, Build& build) {
  const auto& recipe = build.recipe;
  build.build_dir = recipe.prebuilt_dir;
  if (!fs::is_directory(build.build_dir)) {
    throw UsageError(fmt::format("variant {}: BUILD_DIR {} does not exist; build it first, or use SOURCE_DIR",
                                 recipe.name, build.build_dir.generic_string()));
  }
  auto cache = read_cmake_cache(build.build_dir);
  build.settings = visible_settings(cache);
  build.info.reason = "prebuilt in " + build.build_dir.generic_string();
  build.info.build_type = cache["CMAKE_BUILD_TYPE"].value;
  build.source_dir = build.source_root = cache["CMAKE_HOME_DIRECTORY"].value;
  if (!fs::is_directory(build.source_dir)) {
    build.source_dir = build.source_root = project.source_dir;
  }
  if (!recipe.build_type.empty() && !build.info.build_type.empty() &&
      lower_case(recipe.build_type) != lower_case(build.info.build_type)) {
    throw UsageError(
        fmt::format("variant {} is a prebuilt {} build, so it cannot be compared as {}; use SOURCE_DIR",
                    recipe.name, build.info.build_type, recipe.build_type));
  }

  if (const auto described =
          Targets::read(build.build_dir, recipe.build_type.empty() ? project.config : recipe.build_type)) {
    describe_build(project, *described, targets, build);
  }
  const auto user = user_targets(project);
  for (const auto& name : targets) {
    const auto known = build.targets.find(name);
    // A folder that was copied describes the place that it came from.
    const bool usable = known != build.targets.end() && is_inside(known->second.file, build.build_dir) &&
                        fs::exists(known->second.file);
    if (const auto users = user.find(user.real_name(name)); users && !usable) {
      locate_like_the_users(project, name, *users, build);
    }
  }
}

}  // namespace tandem
