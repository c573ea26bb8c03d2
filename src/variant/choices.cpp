#include "variant/choices.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "text/regex.hpp"
#include "text/strings.hpp"
#include "variant/counterparts.hpp"
#include "variant/defaults.hpp"
#include "variant/manifests.hpp"
#include "variant/paths.hpp"
#include "variant/presets.hpp"
#include "variant/probe.hpp"

namespace tandem {
namespace {

bool may_steer_cmake(const std::string& file) {
  static const Regex inert(
      R"((?i)\.(c|cc|cpp|cxx|c\+\+|cu|h|hh|hpp|hxx|inl|ipp|tcc|md|rst|adoc)$|(^|/)\.git(hub|lab|ignore))");
  return !inert.search(file);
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
        std::ranges::any_of(build.recipe.cache, [&name = name](const std::string& given) {
          return given.substr(0, given.find_first_of(":=")) == name;
        });
    if (entry == choices.end() || is_in_recipe || name == "CMAKE_BUILD_TYPE") {
      continue;
    }
    if (entry->second.value == values.second) {
      choices.erase(entry);
    } else if (entry->second.value == values.first) {
      build.uncompared.push_back(
          fmt::format("the default of {0} has changed, but your build folder has the old value, {1}; unless "
                      "you chose that, run: cmake -U{0} <build folder>",
                      name, values.first));
    }
  }
}

}  // namespace

CMakeCache user_choices(const Project& project, Build& build) {
  CMakeCache choices = forwardable_settings(project, build.recipe);
  std::vector<std::string> steering;
  std::ranges::copy_if(build.changed, std::back_inserter(steering), may_steer_cmake);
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
                      build.recipe.name, probe_log(project).string()));
    }
  }
  follow_changed_defaults(choices, build);
  follow_changed_presets(project, choices, build);
  return choices;
}

}  // namespace tandem
