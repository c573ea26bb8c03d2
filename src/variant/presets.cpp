#include "variant/presets.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "process/files.hpp"
#include "process/run.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

struct Preset {
  CMakeCache variables;
  std::string environment;
};

using Presets = std::map<std::string, Preset>;

/// What `cmake -S <sources> <words>` prints, which is kept for as long as the presets stay the same.
std::string ask_cmake(const Project& project, const Build& build, const fs::path& source_dir,
                      std::vector<std::string> words) {
  std::string inputs = source_dir.generic_string() + join_words(words) +
                       stamp_of(source_dir / "CMakeUserPresets.json") +
                       stamp_of(source_dir / "CMakePresets.json");
  for (const fs::path file : build.changed) {
    inputs += file.extension() == ".json" ? stamp_of(build.user_root / file) : "";
  }
  const fs::path saved = project.tandem_dir() / "probed" / digest(inputs);
  if (!fs::exists(saved)) {
    const TemporaryDirectory unused;
    words.insert(words.begin(),
                 {project.cmake, "-S", source_dir.generic_string(), "-B", unused.path().generic_string()});
    write_atomically(saved, run_tool({words}).out);
  }
  return read_bytes(saved).value_or("");
}

/// CMake resolves includes, inheritance and macros, and with -N only prints the outcome.
Preset read_preset(const Project& project, const Build& build, const fs::path& source_dir,
                   const std::string& name) {
  static const Regex variable(R"re((?m)^  ([^\s:=]+)(?::(\w+))?="([^\n]*)"$)re");
  const auto printed = ask_cmake(project, build, source_dir, {"--preset", name, "-N", "--log-level=VERBOSE"});
  const auto text = move_mentions(printed, source_dir, project.source_dir);
  const auto split = std::min(text.find("Preset environment variables:"), text.size());
  Preset preset{.environment = text.substr(split)};
  for (const auto& found : variable.all_captures(std::string_view(text).substr(0, split))) {
    preset.variables[std::string(found[1])] = {std::string(found[2]), std::string(found[3])};
  }
  return preset;
}

Presets read_presets(const Project& project, const Build& build, const fs::path& source_dir) {
  static const Regex listed(R"re((?m)^  "([^"]+)")re");
  const auto listing = ask_cmake(project, build, source_dir, {"--list-presets"});
  Presets presets;
  for (const auto& found : listed.all_captures(listing)) {
    presets[std::string(found[1])] = read_preset(project, build, source_dir, std::string(found[1]));
  }
  return presets;
}

/// CMake completes the name of a compiler or a toolchain file to a path.
bool has_value(const CMakeCache& cache, const std::string& name, const std::string& value) {
  const auto entry = cache.find(name);
  return entry != cache.end() && (entry->second.value == value || entry->second.value.ends_with("/" + value));
}

/// Positive if the cache follows the preset, perhaps with a few values of the user's own.
int likeness(const Preset& preset, const CMakeCache& cache) {
  int score = 0;
  for (const auto& [name, entry] : preset.variables) {
    score += has_value(cache, name, entry.value) ? 1 : -2;
  }
  return score;
}

/// Among equals, the build folder is usually named after the one that was used.
std::pair<int, bool> fit(const Presets::value_type& preset, const Project& project, const CMakeCache& cache) {
  return {likeness(preset.second, cache), project.build_dir.filename() == preset.first};
}

Presets::const_iterator likeliest(const Presets& presets, const Project& project, const CMakeCache& cache) {
  const auto best =
      std::ranges::max_element(presets, {}, [&](const auto& entry) { return fit(entry, project, cache); });
  return best != presets.end() && likeness(best->second, cache) > 0 ? best : presets.end();
}

bool is_touched(const Project& project, const Build& build) {
  const auto listed = read_bytes(project.source_dir / "CMakePresets.json");
  return listed && std::ranges::any_of(build.changed, [&](const fs::path& file) {
           return file.extension() == ".json" && (contains(lower_case(file.generic_string()), "preset") ||
                                                  contains(*listed, file.filename().generic_string()));
         });
}

/// Returns the names whose values it has changed.
std::string take_old_values(const Preset& before, const Preset& now, const CMakeCache& users,
                            CMakeCache& choices) {
  std::string names;
  for (const auto& [name, entry] : now.variables) {
    const auto old = before.variables.find(name);
    if (has_value(users, name, entry.value) &&
        (old == before.variables.end() || old->second.value != entry.value)) {
      choices.erase(name);
      names += " " + name;
      if (old != before.variables.end()) {
        choices.insert(*old);
      }
    }
  }
  for (const auto& [name, entry] : before.variables) {
    const bool is_users = choices.contains(name) && choices.at(name).help.starts_with("No help");
    if (!now.variables.contains(name) && !is_users) {
      choices[name] = entry;
      names += " " + name;
    }
  }
  return names;
}

}  // namespace

void follow_changed_presets(const Project& project, CMakeCache& choices, Build& build) {
  if (!is_touched(project, build)) {
    return;
  }
  std::error_code ignored;
  fs::copy_file(project.source_dir / "CMakeUserPresets.json", build.source_dir / "CMakeUserPresets.json",
                fs::copy_options::update_existing, ignored);
  const CMakeCache users = read_cmake_cache(project.build_dir);
  const Presets now = read_presets(project, build, project.source_dir);
  const Presets before = read_presets(project, build, build.source_dir);
  const auto used = likeliest(now, project, users);
  const auto stale = likeliest(before, project, users);
  const bool is_stale = stale != before.end() && now.contains(stale->first) &&
                        likeness(now.at(stale->first), users) < likeness(stale->second, users) &&
                        (used == now.end() || likeness(used->second, users) < likeness(stale->second, users));
  if (is_stale && now.at(stale->first).variables.size() >= stale->second.variables.size()) {
    build.uncompared.push_back(fmt::format(
        "the preset {0} has changed, but your build folder has its old values; run: cmake --preset {0}",
        stale->first));
  } else if (used != now.end() && !before.contains(used->first) && !before.empty()) {
    build.uncompared.push_back(fmt::format(
        "your build folder follows the preset {}, which {} does not have, so it is built with your settings",
        used->first, build.recipe.name));
  } else if (used == now.end() || !before.contains(used->first)) {
    build.notes.push_back(
        fmt::format("the presets have changed, but none that both commits have describes your build folder, "
                    "so {} has your settings",
                    build.recipe.name));
  } else {
    const Preset& old = before.at(used->first);
    const auto changes_of = [&](const std::string& name) {
      CMakeCache taken;
      return take_old_values(before.at(name), now.at(name), users, taken);
    };
    for (const auto& rival : now) {
      if (fit(rival, project, users) == fit(*used, project, users) && before.contains(rival.first) &&
          changes_of(rival.first) != changes_of(used->first)) {
        build.uncompared.push_back(
            fmt::format("your build folder fits the presets {} and {}, which have changed differently, and "
                        "{} follows the "
                        "first; name the build folder after its preset",
                        used->first, rival.first, build.recipe.name));
      }
    }
    if (const auto names = take_old_values(old, used->second, users, choices); !names.empty()) {
      build.notes.push_back(fmt::format("the preset {} has changed, so {} has its own values for:{}",
                                        used->first, build.recipe.name, names));
    }
    if (old.environment != used->second.environment) {
      build.uncompared.push_back(
          fmt::format("the environment of the preset {} has changed, but {} is built with today's; move such "
                      "settings to cacheVariables",
                      used->first, build.recipe.name));
    }
  }
}

}  // namespace tandem
