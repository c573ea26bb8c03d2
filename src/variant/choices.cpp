#include "variant/choices.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "text/strings.hpp"
#include "variant/cmake_code.hpp"
#include "variant/counterparts.hpp"
#include "variant/defaults.hpp"
#include "variant/manifests.hpp"
#include "variant/paths.hpp"
#include "variant/presets.hpp"
#include "variant/probe.hpp"

namespace tandem {
namespace {

/// The changed files that may alter what the configure step computes.
std::vector<std::string> steering_files(const Build& build) {
  const std::string reading = build.changed.empty() ? "" : reading_commands(cmake_code_in(build.user_root));
  std::vector<std::string> files;
  std::ranges::copy_if(build.changed, std::back_inserter(files), [&](const std::string& file) {
    return !is_source_or_document(file) || names_file(reading, fs::path(file).filename().generic_string());
  });
  return files;
}

/// A package that lies among the sources without being in git is one that a checkout cannot find for itself.
bool was_found_untracked(const Project& project, const Build& build, const CacheEntry& entry) {
  const bool was_found =
      entry.help.starts_with("Path to a ") || entry.help.starts_with("The directory containing a CMake");
  const auto own = was_found && !is_inside(entry.value, project.build_dir)
                       ? own_counterpart(project, build, entry.value)
                       : std::nullopt;
  return own && !fs::exists(*own) && std::ranges::none_of(build.changed, [&](const fs::path& file) {
           return is_manifest(file) || is_inside(build.source_root / file, *own);
         });
}

/// A default may also lie in a script for `cmake -C`, which no probe runs. And a build folder keeps an old
/// default for ever.
void follow_changed_defaults(CMakeCache& choices, Build& build) {
  for (const auto& [name, values] : changed_defaults(build)) {
    const auto entry = choices.find(name);
    const bool is_in_recipe =
        std::ranges::any_of(build.recipe.cache, [&variable = name](const std::string& given) {
          return given.substr(0, given.find_first_of(":=")) == variable;
        });
    if (entry == choices.end() || is_in_recipe || name == "CMAKE_BUILD_TYPE") {
      continue;
    }
    if (entry->second.value == values.before) {
      build.uncompared.push_back(
          fmt::format("the default of {0} has changed, but your build folder has the old value, {1}; unless "
                      "you chose that, run: cmake -U{0} <build folder>",
                      name, entry->second.value));
    } else if (entry->second.value == values.now && values.before && !contains(*values.before, "$")) {
      entry->second.value = *values.before;
    } else if (entry->second.value == values.now) {
      choices.erase(entry);
    }
  }
}

/// A toolchain file's compilers and flags count only when a build folder is first configured.
void report_old_toolchain(const Project& project, const CMakeCache& choices, Build& build) {
  for (const auto& name : changed_first_values(build, project.build_dir)) {
    if (choices.contains(name) || name.ends_with("_COMPILER")) {
      build.uncompared.push_back(
          fmt::format("the first value of {} has changed, but your build folder is older and keeps its own; "
                      "configure again with cmake --fresh",
                      name));
    }
  }
}

/// Such as a toolchain file that the change has renamed.
void report_new_files(const CMakeCache& choices, Build& build) {
  for (const auto& file : build.changed) {
    const auto entry = std::ranges::find_if(
        choices, [&](const auto& choice) { return mentions(choice.second.value, build.user_root / file); });
    if (entry != choices.end() && !fs::exists(build.source_root / file)) {
      build.uncompared.push_back(fmt::format("{} names {}, which {} does not have, so it is built with yours",
                                             entry->first, file, build.recipe.name));
    }
  }
}

}  // namespace

CMakeCache user_choices(const Project& project, Build& build) {
  CMakeCache choices = forwardable_settings(project, build.recipe);
  const std::vector<std::string> steering = steering_files(build);
  const bool reaches_build = std::ranges::any_of(
      choices, [&](const auto& entry) { return reaches_users_build(project, entry.first, entry.second); });
  if (!steering.empty() || reaches_build || !build.recipe.source_dir.empty()) {
    if (const auto given = find_given_settings(project, build.user_root, steering)) {
      std::erase_if(choices, [&](const auto& entry) {
        return !given->contains(entry.first) && !was_found_untracked(project, build, entry.second);
      });
      for (auto& [name, entry] : choices) {
        entry.value = given->contains(name) ? given->at(name) : entry.value;
      }
    } else {
      build.uncompared.push_back(
          fmt::format("the working tree cannot be configured in a new folder, so {} takes your whole CMake "
                      "cache, which may hide a change of settings; see {}",
                      build.recipe.name, probe_log(project).generic_string()));
    }
  }
  follow_changed_defaults(choices, build);
  follow_changed_presets(project, choices, build);
  report_old_toolchain(project, choices, build);
  report_new_files(choices, build);
  return choices;
}

std::set<fs::path> untracked_inputs(const Project& project, const CMakeCache& choices, const Build& build) {
  std::set<fs::path> paths;
  for (const auto& [name, entry] : choices) {
    redirect_mentions(entry.value, build.user_root, [&](const std::string& below) {
      const fs::path users = build.user_root.generic_string() + below;
      if (std::error_code ignored; !is_inside(users, project.build_dir) && fs::exists(users, ignored) &&
                                   !fs::exists(build.source_root.generic_string() + below, ignored)) {
        paths.insert(users);
      }
      return std::nullopt;
    });
  }
  return paths;
}

void report_lost_choices(const Project& project, const CMakeCache& choices, Build& build) {
  for (const auto& name : newly_forced(build)) {
    const auto own = build.settings.find(name);
    if (own != build.settings.end() && !choices.contains(name) &&
        (own->second == read_cmake_cache(project.build_dir)[name].value ||
         (name == "CMAKE_BUILD_TYPE" && own->second.empty()))) {
      build.uncompared.push_back(
          fmt::format("the change forces {0}, which hides any value that you passed; if you did, give it to "
                      "{1} through a variant with AT_BASELINE CACHE {0}=<value>",
                      name, build.recipe.name));
    }
  }
}

}  // namespace tandem
