#include "variant/differences.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

/// The value with the build's own folders, and the user's, named alike.
std::string without_locations(std::string value, const Build& first, const Build& second) {
  const auto replace = [&](const fs::path& folder, const char* name) {
    value = redirect_mentions(value, folder, [&](const std::string& below) { return name + below; });
  };
  // A folder may lie inside another, so the longest goes first.
  std::vector<std::pair<fs::path, const char*>> folders = {
      {first.build_dir, "<build>"},     {second.build_dir, "<build>"}, {first.source_root, "<source>"},
      {second.source_root, "<source>"}, {first.user_root, "<source>"}, {second.user_root, "<source>"}};
  std::ranges::sort(folders, std::greater(),
                    [](const auto& entry) { return entry.first.generic_string().size(); });
  for (const auto& [folder, name] : folders) {
    replace(folder, name);
  }
  return value;
}

std::string describe_environment(const Environment& environment) {
  std::vector<std::string> words;
  for (const auto& [name, value] : environment) {
    words.push_back(name + "=" + value.value_or(""));
  }
  return join_words(words);
}

/// Whether another line of the description covers the setting, or it cannot affect the code.
bool is_told_elsewhere(const std::string& name) {
  return name == "CMAKE_BUILD_TYPE" || name == "CMAKE_CONFIGURATION_TYPES" ||
         name == "CMAKE_INSTALL_PREFIX" || name == "CMAKE_PROJECT_TOP_LEVEL_INCLUDES" ||
         name == "CMAKE_EXPORT_COMPILE_COMMANDS" || name.ends_with("_COMPILER") || name == "Tandem_DIR" ||
         name == "CPM_SOURCE_CACHE";
}

/// MSVC's /Ob, /Oi and /Oy only choose among its optimisations.
bool sets_optimisation(std::string_view flag) {
  static const Regex level("^[-/]O(?![biy])[0-9a-z]*$");
  return level.search(flag);
}

bool turns_off_optimisation(std::string_view text) {
  static const Regex off("-O0|[-/]Od");
  return off.search(text);
}

}  // namespace

std::optional<std::string> describe_differences(const Build& first, const Build& second) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> found;
  const auto compare = [&](const std::string& what, const std::string& before, const std::string& after) {
    if (before != after &&
        without_locations(before, first, second) != without_locations(after, first, second)) {
      found.push_back(fmt::format("{} {} -> {}", what, before.empty() ? "(none)" : before,
                                  after.empty() ? "(none)" : after));
    }
  };
  if (!first.info.compiler.empty() && !second.info.compiler.empty()) {
    compare("compiler", first.info.compiler, second.info.compiler);
  }
  if (!first.settings.empty() && !second.settings.empty()) {
    compare("build type", first.info.build_type, second.info.build_type);
  }
  compare("flags", join_words(first.recipe.flags), join_words(second.recipe.flags));
  compare("link flags", join_words(first.recipe.link_flags), join_words(second.recipe.link_flags));
  compare("launcher", join_words(first.recipe.launcher), join_words(second.recipe.launcher));
  compare("environment", describe_environment(first.recipe.environment),
          describe_environment(second.recipe.environment));
  for (const auto& [name, target] : first.targets) {
    const auto other = second.targets.find(name);
    if (other != second.targets.end() && target.flags && other->second.flags &&
        first.info.build_type == second.info.build_type) {
      compare("flags of " + name, *target.flags, *other->second.flags);
    }
  }

  // An entry that one side lacks is of interest only if a variant set it.
  auto names = first.settings;
  std::erase_if(names, [&](const auto& entry) { return !second.settings.contains(entry.first); });
  for (const auto* build : {&first, &second}) {
    for (const auto& assignment : build->recipe.cache) {
      names[assignment.substr(0, assignment.find_first_of(":="))];
    }
  }
  for (const auto& entry : names) {
    const auto value_in = [&](const Build& build) {
      return build.settings.contains(entry.first) ? build.settings.at(entry.first) : "";
    };
    if (!is_told_elsewhere(entry.first)) {
      compare(entry.first, value_in(first), value_in(second));
    }
  }
  if (found.empty()) {
    return std::nullopt;
  }
  auto text = fmt::format("{} and {} differ in: {}", first.info.name, second.info.name, found[0]);
  for (std::size_t index = 1; index < std::min(found.size(), most_shown); ++index) {
    text += "; " + found[index];
  }
  return found.size() > most_shown ? fmt::format("{}; and {} more", text, found.size() - most_shown) : text;
}

std::optional<std::string> warn_if_unoptimised(const Build& build, const std::string& target) {
  const auto& recipe = build.recipe;
  const auto built = build.targets.find(target);
  const bool asked = !recipe.build_type.empty() || std::ranges::any_of(recipe.flags, sets_optimisation) ||
                     std::ranges::any_of(recipe.cache, turns_off_optimisation);
  if (asked || built == build.targets.end() || built->second.file.empty() || build.settings.empty()) {
    return std::nullopt;
  }
  bool optimised = !build.info.build_type.empty() && lower_case(build.info.build_type) != "debug";
  if (const auto& flags = built->second.flags) {
    optimised = false;
    for (const auto flag : split_blanks(*flags)) {
      optimised = sets_optimisation(flag) ? !turns_off_optimisation(flag) : optimised;
    }
  }
  if (optimised) {
    return std::nullopt;
  }
  return fmt::format(
      "warning: {} is not optimised ({}), so its speed says little about a release; configure with "
      "-DCMAKE_BUILD_TYPE=Release, or add CONFIGS Release",
      recipe.name, build.info.build_type.empty() ? "no build type" : build.info.build_type);
}

}  // namespace tandem
