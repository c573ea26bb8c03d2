#include "variant/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "process/files.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/downloads.hpp"
#include "variant/lending.hpp"
#include "variant/own_sources.hpp"
#include "variant/paths.hpp"
#include "variant/settings.hpp"
#include "variant/targets.hpp"

namespace tandem {
namespace {

/// A bracket argument, which CMake reads back as exactly this text.
std::string cmake_quoted(const std::string& text) {
  std::string equals = "=";
  while (contains(text + "]", fmt::format("]{}]", equals))) {
    equals += '=';
  }
  return fmt::format("[{0}[{1}]{0}]", equals, text);
}

std::string cmake_list(const std::vector<std::string>& items) {
  std::string list;
  for (const auto& item : items) {
    list += (list.empty() ? "" : ";") + item;
  }
  return list;
}

/// The script for `cmake -C`, with a mark where the build folder goes.
std::string initial_cache(const Project& project, const Build& build, CMakeCache settings,
                          const fs::path& modules_dir) {
  const auto scripts = modules_dir.generic_string() + "/scripts/";
  std::vector<std::string> injected = {scripts + "Variant.cmake"};
  for (const fs::path& script : build.recipe.includes) {
    injected.push_back(script.generic_string());
  }
  auto& includes = settings["CMAKE_PROJECT_TOP_LEVEL_INCLUDES"].value;
  includes += (includes.empty() ? "" : ";") + cmake_list(injected);
  // Before CMake 3.24 that list means nothing, so this is the only way in, and it calls the user's own.
  const bool is_old =
      project.cmake_version.starts_with("3.22.") || project.cmake_version.starts_with("3.23.");
  if (auto& before = settings["CMAKE_PROJECT_INCLUDE_BEFORE"]; before.value.empty() || is_old) {
    settings["_TANDEM_USERS_INCLUDE"] = {"INTERNAL", before.value};
    before = {"FILEPATH", scripts + "KeepIncludes.cmake"};
  }

  const auto internal = [&](const char* name, const std::string& value) {
    settings[name] = {"INTERNAL", value};
  };
  // An old commit may hold an older Tandem, so this name can never change.
  internal("TANDEM_VARIANT_BUILD", "ON");
  // Without the blank, reading the cache again would strip the quotes at both ends.
  const auto words = [](const std::vector<std::string>& given) { return join_words(given) + " "; };
  internal("_TANDEM_COMPILE_FLAGS", words(build.recipe.flags));
  internal("_TANDEM_LINK_FLAGS", words(build.recipe.link_flags));
  internal("_TANDEM_INCLUDES", cmake_list(injected));
  internal("_TANDEM_COMPILE_LAUNCHER",
           shares_objects(build.recipe) ? compile_launcher(variant_build_mark).generic_string() : "");
  const Downloads downloads = downloads_for(project, build);
  internal("_TANDEM_FETCHED_CONTENT", cmake_list(downloads.fetched_content));
  if (downloads.has_own_cpm_cache) {
    settings["CPM_SOURCE_CACHE"] = {"PATH", std::string(variant_build_mark) + "/_cpm"};
    internal("_TANDEM_CPM_SEED", downloads.cpm_seed.generic_string());
  }
  // GCC takes the last map that matches, and the build folder may lie inside the source folder.
  const char* kind = build.recipe.own_paths ? "debug" : "file";
  const std::vector<std::string> maps = {
      fmt::format("-f{}-prefix-map={}={}", kind, build.source_root.generic_string(),
                  build.user_root.generic_string()),
      fmt::format("-f{}-prefix-map={}={}", kind, variant_build_mark, project.build_dir.generic_string())};
  const fs::path up = fs::path("/").lexically_relative(build_dir_in("/", project, build));
  // The phases of a PGO variant share their sources.
  internal("_TANDEM_OWN_FOLDERS",
           cmake_list({(variant_build_mark / up).generic_string(),
                       (build.recipe.build_dir.empty() && !build.recipe.in_place ? build.sources_folder
                                                                                 : variant_build_mark)
                           .generic_string()}));
  internal("_TANDEM_PREFIX_MAPS", words(maps));
  // CMake 4 refuses a project that asks for less.
  settings.emplace("CMAKE_POLICY_VERSION_MINIMUM", CacheEntry{"STRING", "3.5"});

  std::string script;
  for (const auto& [name, entry] : settings) {
    const bool untyped = entry.type.empty() || entry.type == "UNINITIALIZED";
    script += fmt::format("set({} {} CACHE {} \"\" FORCE)\n", cmake_quoted(name), cmake_quoted(entry.value),
                          untyped ? "STRING" : entry.type);
  }
  return script;
}

std::vector<std::string> generator_arguments(const Project& project) {
  std::vector<std::string> arguments = {"-G", project.generator};
  auto cache = read_cmake_cache(project.build_dir);
  for (const auto& [option, name] :
       {std::pair("-A", "CMAKE_GENERATOR_PLATFORM"), {"-T", "CMAKE_GENERATOR_TOOLSET"}}) {
    if (!cache[name].value.empty()) {
      arguments.insert(arguments.end(), {option, cache[name].value});
    }
  }
  // One machine may have several copies of Visual Studio.
  if (const std::string& instance = cache["CMAKE_GENERATOR_INSTANCE"].value; !instance.empty()) {
    arguments.push_back("-DCMAKE_GENERATOR_INSTANCE=" + instance);
  }
  return arguments;
}

/// What a build depends on that neither its settings nor its build tool would notice changing.
std::string describe_tools(const Project& project, const Recipe& recipe, CMakeCache settings) {
  auto text = fmt::format("{} {}\n", project.cmake_version, join_words(generator_arguments(project)));
  for (const auto& [language, compiler] : user_targets(project).compilers()) {
    text += fmt::format("{} {} {}\n", compiler.path.generic_string(), compiler.id, compiler.version);
  }
  for (const auto& compiler : {recipe.c_compiler, recipe.cxx_compiler}) {
    if (const auto path = compiler.empty() ? std::nullopt : find_program(compiler)) {
      text += fmt::format("{} {}\n", fs::canonical(*path).generic_string(), fs::file_size(*path));
    }
  }
  text += read_bytes(settings["CMAKE_TOOLCHAIN_FILE"].value).value_or("");
  return text + to_shell({{"cmake"}, recipe.build_environment});
}

}  // namespace

Configuration::Configuration(const Project& project, const Build& build, const CMakeCache& choices)
    : generator_(generator_arguments(project)) {
  CMakeCache settings = variant_settings(project, build, choices);
  const std::string circumstances = fmt::format("{}\n{}", build.source_dir.generic_string(),
                                                describe_tools(project, build.recipe, settings));
  script_ = initial_cache(project, build, settings, project.modules_dir);
  identity_ = script_ + circumstances;
  std::erase_if(settings, [](const auto& entry) { return entry.first.starts_with("Tandem_"); });
  std::string& prefixes = settings["CMAKE_PREFIX_PATH"].value;
  std::vector<std::string> others;
  for (const auto prefix : split_fields(prefixes, ';')) {
    if (!prefix.empty() && !is_inside(project.modules_dir, prefix)) {
      others.emplace_back(prefix);
    }
  }
  prefixes = cmake_list(others);
  key_ = initial_cache(project, build, settings, {}) + circumstances;
}

std::vector<std::string> Configuration::prepare(const Build& build) const {
  const std::string_view mark = variant_build_mark;
  auto script = script_;
  for (auto at = script.find(mark); at != std::string::npos; at = script.find(mark, at + 1)) {
    script.replace(at, mark.size(), build.build_dir.generic_string());
  }
  const auto file = build.build_dir / "tandem" / "settings.cmake";
  write_atomically(file, script);
  auto arguments = generator_;
  arguments.insert(arguments.end(),
                   {"-S", build.source_dir.generic_string(), "-B", build.build_dir.generic_string(), "-C",
                    file.generic_string(), "-Wno-dev", "--no-warn-unused-cli"});
  return arguments;
}

}  // namespace tandem
