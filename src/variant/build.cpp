#include "variant/build.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/shell.hpp"
#include "variant/baseline.hpp"
#include "variant/checkout.hpp"
#include "variant/cmake.hpp"
#include "variant/mirror.hpp"
#include "variant/own_build.hpp"
#include "variant/own_sources.hpp"
#include "variant/prebuilt.hpp"
#include "variant/settings.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

/// Equal for variants whose builds would write the same to their sources.
std::string sources_key(const Project& project, const Recipe& recipe) {
  const auto type = recipe.build_type.empty() ? project.config : recipe.build_type;
  return join_words(std::vector<std::string>{
      project.build_dir.generic_string(), recipe.source_dir.generic_string(), type, recipe.c_compiler,
      recipe.cxx_compiler, join_words(recipe.flags), join_words(recipe.link_flags), join_words(recipe.cache),
      recipe.build_dir.parent_path().generic_string(), recipe.own_paths ? "own paths" : ""});
}

/// Returns the commit that it chose.
Revision use_commit(const Project& project, Build& build, bool as_if_clean) {
  const auto& recipe = build.recipe;
  const auto git = Git::containing(project.source_dir);
  auto revision = recipe.at_baseline ? choose_baseline(project, git, as_if_clean)
                                     : named_revision(git, recipe.git_ref, "the GIT_REF of " + recipe.name);
  build.info.commit = revision.commit;
  build.info.reason = revision.reason;
  build.source_dir.clear();
  if (revision.commit.empty()) {
    return revision;
  }
  const auto below_top = fs::relative(project.source_dir, git.folder());
  build.user_root = top_as_spelt(project.source_dir, git.folder());
  build.changed = git.changed_since(revision.commit);
  for (const std::string& path : git.stale_submodules(build.changed)) {
    build.uncompared.push_back(fmt::format(
        "the submodule {} is at an older commit than HEAD records; run: git submodule update", path));
  }
  const Store store(project);
  build.sources_folder = store.sources_folder(revision.commit, sources_key(project, recipe));
  build.source_root = place_of_tree(build, git.folder());
  const auto lock = lock_folder(build.sources_folder);
  if (check_out(git, revision.commit, build.source_root)) {
    forget_owner(build);
  }
  mirror_siblings(git.folder(), build.source_root, store.root());
  const auto top = below_top == "." ? build.source_root : build.source_root / below_top;
  if (fs::exists(top / "CMakeLists.txt")) {
    build.source_dir = top;
  } else {
    build.notes.push_back(fmt::format("{} has no {}", variant_label(build),
                                      (below_top / "CMakeLists.txt").lexically_normal().generic_string()));
  }
  return revision;
}

void use_folder(const Project& project, Build& build) {
  const auto& folder = build.recipe.source_dir;
  if (!fs::exists(folder / "CMakeLists.txt")) {
    throw UsageError(
        fmt::format("variant {}: {} has no CMakeLists.txt; name the top folder of the project's sources",
                    build.recipe.name, folder.generic_string()));
  }
  use_copy(project, folder, sources_key(project, build.recipe), build);
  build.info.reason = "the sources in " + folder.generic_string();
}

void use_working_tree(const Project& project, Build& build) {
  build.info.reason = working_tree_reason;
  // The working tree needs no git; the commit is only for the report.
  if (const auto git = Git::try_containing(project.source_dir)) {
    build.info.commit = git->commit("HEAD").value_or("");
    build.info.reason += git->modified().empty() ? "" : ", with modified files";
  }
  if (!build.recipe.apart.empty()) {
    build.notes.push_back(
        fmt::format("{} is a copy of the working tree, because {}", build.recipe.name, build.recipe.apart));
  }
  if (build.recipe.in_place) {
    build.sources_folder =
        Store(project).sources_folder("", "in place " + project.build_dir.generic_string());
  } else if (build.recipe.needs_own_build(project)) {
    use_copy(project, project.source_dir, sources_key(project, build.recipe), build);
  }
}

void build_in_users_folder(const Project& project, const std::vector<std::string>& targets, Build& build) {
  build.log = project.tandem_dir() / "current.log";
  const auto names = describe_build(project, user_targets(project), targets, build);
  if (names.empty()) {
    return;
  }
  const auto machine = lock_this_machine(FileLock::Mode::shared);
  const auto folder = lock_folder(project.tandem_dir() / "current");
  write_atomically(build.log, "");
  compile_targets(project, build, names);
  compile_if_possible(project, build, build.recipe.also);
  if (build.recipe.whole) {
    compile_if_possible(project, build, {"all"});
  }
  // Building may have run CMake again.
  describe_build(project, user_targets(project), targets, build);
}

/// Returns the revision if the sources are a commit.
Revision place_sources(const Project& project, Build& build, bool as_if_clean) {
  if (const auto folder = build.recipe.at_baseline ? baseline_folder(project) : std::nullopt) {
    build.recipe.at_baseline = false;
    build.recipe.source_dir = *folder;
  }
  if (build.recipe.needs_own_build(project)) {
    build.in_use = Store(project).use();
  }
  if (build.recipe.is_commit()) {
    return use_commit(project, build, as_if_clean);
  }
  if (!build.recipe.source_dir.empty()) {
    use_folder(project, build);
  } else {
    use_working_tree(project, build);
  }
  return {};
}

/// Whether the build has modified, in its own checkout, every file that is modified in the user's.
bool explains(const Build& build, const Revision& revision) {
  return !revision.modified.empty() &&
         std::ranges::includes(Git(build.source_root).modified(), revision.modified);
}

}  // namespace

Build unbuilt_variant(const Project& project, const Recipe& recipe) {
  Build build{.recipe = recipe, .info = {.name = recipe.name}, .build_dir = project.build_dir};
  build.source_dir = build.source_root = build.user_root = project.source_dir;
  return build;
}

Build check_out_variant(const Project& project, const Recipe& recipe) {
  auto build = unbuilt_variant(project, recipe);
  if (!recipe.prebuilt_dir.empty()) {
    use_prebuilt(project, {}, build);
    return build;
  }
  const Revision revision = place_sources(project, build, false);
  if (!revision.modified.empty() && !build.source_dir.empty()) {
    try {
      // Only configuring shows whether the user modified those files.
      Build configured = build;
      build_in_own_folder(project, {}, configured);
    } catch (const BuildError&) {
      return build;
    }
    if (explains(build, revision)) {
      place_sources(project, build = unbuilt_variant(project, recipe), true);
    }
  }
  return build;
}

Build build_variant(const Project& project, const Recipe& recipe, const std::vector<std::string>& targets,
                    const Announce& announce) {
  auto build = unbuilt_variant(project, recipe);
  if (!recipe.prebuilt_dir.empty()) {
    use_prebuilt(project, targets, build);
    return build;
  }
  const Revision revision = place_sources(project, build, false);
  if (!recipe.needs_own_build(project)) {
    build_in_users_folder(project, targets, build);
    return build;
  }
  const auto is_wrong_commit = [&] { return explains(build, revision); };
  if (!build.source_dir.empty() && !build_in_own_folder(project, targets, build, announce, is_wrong_commit)) {
    place_sources(project, build = unbuilt_variant(project, recipe), true);
    if (!build.source_dir.empty()) {
      build_in_own_folder(project, targets, build, announce);
    }
  }
  return build;
}

void restore_plan(const fs::path& build_dir) {
  if (fs::exists(build_dir / "tandem" / "plan" / "project")) {
    return;
  }
  if (const auto cache = read_cmake_cache(build_dir);
      cache.contains("TANDEM_BASELINE") && cache.contains("CMAKE_COMMAND")) {
    const Project project{.build_dir = build_dir, .cmake = cache.at("CMAKE_COMMAND").value};
    auto build = unbuilt_variant(project, {.name = "current"});
    build.log = project.tandem_dir() / "current.log";
    run_cmake(project, build, "configure", {build_dir.generic_string()});
  }
}

void refresh_plan(const Project& project) {
  auto build = unbuilt_variant(project, {.name = "current"});
  build.info.build_type = project.config;
  build.log = project.tandem_dir() / "current.log";
  const auto machine = lock_this_machine(FileLock::Mode::shared);
  const auto folder = lock_folder(project.tandem_dir() / "current");
  write_atomically(build.log, "");
  compile_targets(project, build, {"tandem-plan"});
}

}  // namespace tandem
