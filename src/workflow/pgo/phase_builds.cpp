#include "workflow/pgo/phase_builds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pgo/evidence.hpp"
#include "pgo/fingerprint.hpp"
#include "process/files.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

Compiler compiler_of(const Project& project, const Recipe& recipe, const fs::path& home) {
  std::map<std::string, Compiler> compilers;
  if (recipe.c_compiler.empty() && recipe.cxx_compiler.empty() && recipe.cache.empty() &&
      recipe.source_dir.empty()) {
    compilers = project.compilers;
  }
  if (compilers["C"].id.empty() && compilers["CXX"].id.empty()) {
    Recipe plain = recipe;
    plain.build_dir = home / "probe";
    compilers = build_variant(project, plain, {}).compilers;
  }
  return compilers[compilers["CXX"].id.empty() ? "C" : "CXX"];
}

std::string cmake_set(std::string_view variable, const std::vector<std::string>& values) {
  auto code = fmt::format("set({}", variable);
  for (const auto& value : values) {
    code += fmt::format(" [=====[{}]=====]", value);
  }
  return code + ")\n";
}

}  // namespace

PhaseBuilds::PhaseBuilds(const Project& project, const PgoSettings& settings, const Recipe& recipe)
    : project_(project),
      settings_(settings),
      recipe_(recipe),
      compiler_(compiler_of(project, recipe, settings.home)),
      toolchain_(make_toolchain(compiler_.path, compiler_.id, compiler_.version)) {
  if (settings.declared.bolt && !recipe.without_bolt) {
    bolt_.emplace(compiler_.id);
  }
}

Build PhaseBuilds::instrumented(const std::vector<std::string>& targets) const {
  return build({"instrumented", toolchain_->instrument_flags(settings_.home / "stray")}, targets);
}

Build PhaseBuilds::optimized(const fs::path& profile, const ProfileContents& contents,
                             const std::vector<std::string>& targets) const {
  const std::string name = recipe_.without_bolt ? "without-bolt" : "optimized";
  const bool dumps = settings_.declared.hot_blocks && !recipe_.without_bolt;
  PgoFlags flags = toolchain_->optimize_flags(dumps);
  for (const PgoFlags& more : {PgoFlags{contents.flags}, bolt_ ? bolt_->flags() : PgoFlags()}) {
    std::ranges::copy(more.compile, std::back_inserter(flags.compile));
    std::ranges::copy(more.link, std::back_inserter(flags.link));
  }

  // The tree reads a copy, so that it stays consistent if it is built by hand after the original has changed.
  const auto copy = settings_.home / (name + ".profile-in-use");
  const auto stamp = settings_.home / (name + ".stamp");
  const auto inputs = Fingerprint().content(profile).text(join_words(flags.compile)).digest();
  if (read_bytes(stamp) != inputs || !fs::exists(copy)) {
    fs::remove(stamp);
    discard_profiled_objects(settings_.home / name);
    fs::remove_all(copy);
    fs::copy(profile, copy, fs::copy_options::recursive);
    write_atomically(stamp, inputs);
  }
  std::vector<std::string> options{"--profile", copy.generic_string()};
  options.insert(options.end(), dumps ? 1 : 0, "--keep-dumps");
  return build(
      {.name = name, .flags = flags, .launcher = launcher(name, options), .is_for_bolt = bolt_.has_value()},
      targets);
}

Build PhaseBuilds::witnessed(const std::vector<std::string>& targets) const {
  return build({"build", toolchain_->optimize_flags(false), launcher("build", {}), false}, targets);
}

std::vector<std::string> PhaseBuilds::launcher(const std::string& tree,
                                               std::vector<std::string> options) const {
  options.insert(options.begin(), {driver_path().generic_string(), "pgo-compile", "--compiler-id",
                                   compiler_.id, "--tree", (settings_.home / tree).generic_string()});
  options.emplace_back("--");
  return options;
}

Build PhaseBuilds::build(const Tree& tree, const std::vector<std::string>& targets) const {
  const auto variables = settings_.home / (tree.name + ".cmake");
  auto code = cmake_set("_TANDEM_PGO_COMPILER_ID", {compiler_.id}) +
              cmake_set("_TANDEM_PGO_COMPILE", {join_words(tree.flags.compile)}) +
              cmake_set("_TANDEM_PGO_LINK", {join_words(tree.flags.link)}) +
              cmake_set("_TANDEM_PGO_LAUNCHER", tree.launcher) +
              cmake_set("_TANDEM_PGO_OWN_PROFILE", {tree.has_own_profile ? "ON" : "OFF"});
  if (tree.is_for_bolt) {
    code += cmake_set("_TANDEM_PGO_BOLT", {settings_.declared.name}) +
            cmake_set("_TANDEM_PGO_LINK_LAUNCHER", {driver_path().generic_string(), "pgo-link", "--tree",
                                                    (settings_.home / tree.name).generic_string(), "--"});
  }
  if (read_bytes(variables) != code) {
    write_atomically(variables, code);
  }
  Recipe recipe = recipe_;
  // A profile that was made elsewhere may name functions by their files' paths. With the user's own settings,
  // the build writes nothing new to the sources.
  recipe.in_place = !settings_.declared.profile.empty() && !recipe.needs_own_build(project_);
  recipe.build_dir = settings_.home / tree.name;
  // Other variants get a prefix inside the sources moved out of the way, but this one is to be installed.
  if (const auto prefix = "CMAKE_INSTALL_PREFIX:PATH=" + settings_.declared.install_prefix;
      !settings_.declared.install_prefix.empty() && std::ranges::count(recipe.cache, prefix) == 0) {
    recipe.cache.insert(recipe.cache.begin(), prefix);
  }
  recipe.includes = {variables, project_.modules_dir / "scripts" / "PgoBuild.cmake"};
  return build_variant(project_, recipe, targets);
}

}  // namespace tandem
