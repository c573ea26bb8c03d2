#include "workflow/pgo/phase_builds.hpp"

#include <fmt/core.h>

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
      toolchain_(make_toolchain(compiler_.path, compiler_.id, compiler_.version)) {}

Build PhaseBuilds::instrumented(const std::vector<std::string>& targets) const {
  return build("instrumented", toolchain_->instrument_flags(settings_.home / "stray"), {}, targets);
}

Build PhaseBuilds::optimized(const fs::path& profile, const ProfileContents& contents,
                             const std::vector<std::string>& targets) const {
  const auto tree = settings_.home / "optimized";
  auto flags = toolchain_->optimize_flags(settings_.declared.hot_blocks.has_value());
  flags.compile.insert(flags.compile.end(), contents.flags.begin(), contents.flags.end());

  // The tree reads a copy, so that it stays consistent if it is built by hand after the original has changed.
  const auto copy = settings_.home / "profile-in-use";
  const auto stamp = settings_.home / "optimized.stamp";
  const auto inputs = Fingerprint().content(profile).text(join_words(flags.compile)).digest();
  if (read_bytes(stamp) != inputs || !fs::exists(copy)) {
    fs::remove(stamp);
    discard_profiled_objects(tree);
    fs::remove_all(copy);
    fs::copy(profile, copy, fs::copy_options::recursive);
    write_atomically(stamp, inputs);
  }
  std::vector<std::string> launcher{driver_path(), "pgo-compile", "--compiler-id", compiler_.id,
                                    "--profile",   copy,          "--tree",        tree};
  if (settings_.declared.hot_blocks) {
    launcher.emplace_back("--keep-dumps");
  }
  launcher.emplace_back("--");
  return build("optimized", flags, launcher, targets);
}

Build PhaseBuilds::build(const std::string& phase, const PgoFlags& flags,
                         const std::vector<std::string>& launcher,
                         const std::vector<std::string>& targets) const {
  const auto variables = settings_.home / (phase + ".cmake");
  const auto code = cmake_set("_TANDEM_PGO_COMPILER_ID", {compiler_.id}) +
                    cmake_set("_TANDEM_PGO_COMPILE", {join_words(flags.compile)}) +
                    cmake_set("_TANDEM_PGO_LINK", {join_words(flags.link)}) +
                    cmake_set("_TANDEM_PGO_LAUNCHER", launcher);
  if (read_bytes(variables) != code) {
    write_atomically(variables, code);
  }
  Recipe recipe = recipe_;
  // A profile that was made elsewhere may name functions by their files' paths. With the user's own settings,
  // the build writes nothing new to the sources.
  recipe.in_place = !settings_.declared.profile.empty() && !recipe.needs_own_build(project_);
  recipe.build_dir = settings_.home / phase;
  recipe.includes.push_back(variables);
  recipe.includes.push_back(project_.modules_dir / "scripts" / "PgoBuild.cmake");
  return build_variant(project_, recipe, targets);
}

}  // namespace tandem
