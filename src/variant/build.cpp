#include "variant/build.hpp"

#include <fmt/core.h>

#include "variant/baseline.hpp"
#include "variant/checkout.hpp"
#include "variant/cmake.hpp"
#include "variant/own_build.hpp"
#include "variant/prebuilt.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

void use_commit(const Project& project, Build& build) {
  const auto& recipe = build.recipe;
  const auto git = Git::containing(project.source_dir);
  const auto revision = recipe.at_baseline
                            ? choose_baseline(project, git)
                            : named_revision(git, recipe.git_ref, "the GIT_REF of " + recipe.name);
  build.info.commit = revision.commit;
  build.info.reason = revision.reason;
  build.source_dir.clear();
  if (revision.commit.empty()) {
    return;
  }
  // Spelt as CMake spells it, which may be through a symbolic link that git resolves.
  const auto below_top = fs::relative(project.source_dir, git.folder());
  for (const auto& part : below_top) {
    build.user_root = part == "." ? build.user_root : build.user_root.parent_path();
  }
  if (!fs::equivalent(build.user_root, git.folder())) {
    build.user_root = git.folder();
  }

  build.source_root = Store(project).checkout_folder(revision.commit);
  const auto lock = lock_folder(build.source_root);
  check_out(git, revision.commit, build.source_root);
  const auto top = below_top == "." ? build.source_root : build.source_root / below_top;
  if (fs::exists(top / "CMakeLists.txt")) {
    build.source_dir = top;
  } else {
    build.notes.push_back(fmt::format("{} has no {}", variant_label(build),
                                      (below_top / "CMakeLists.txt").lexically_normal().string()));
  }
}

void use_folder(Build& build) {
  const auto& folder = build.recipe.source_dir;
  if (!fs::exists(folder / "CMakeLists.txt")) {
    throw UsageError(
        fmt::format("variant {}: {} has no CMakeLists.txt; name the top folder of the project's sources",
                    build.recipe.name, folder.string()));
  }
  build.source_dir = build.source_root = folder;
  build.info.reason = "the sources in " + folder.string();
}

void use_working_tree(const Project& project, Build& build) {
  build.info.reason = "the working tree";
  try {
    build.info.commit = Git(project.source_dir).commit("HEAD").value_or("");
  } catch (const Error&) {
    // The working tree needs no git; the commit is only for the report.
    build.info.commit.clear();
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
  // Building may have run CMake again.
  describe_build(project, user_targets(project), targets, build);
}

}  // namespace

Build unbuilt_variant(const Project& project, const Recipe& recipe) {
  Build build{.recipe = recipe, .info = {.name = recipe.name}, .build_dir = project.build_dir};
  build.source_dir = build.source_root = build.user_root = project.source_dir;
  return build;
}

Build check_out_variant(const Project& project, const Recipe& recipe) {
  auto build = unbuilt_variant(project, recipe);
  if (const auto folder = recipe.at_baseline ? baseline_folder(project) : std::nullopt) {
    build.recipe.at_baseline = false;
    build.recipe.source_dir = *folder;
  }
  if (!recipe.prebuilt_dir.empty()) {
    use_prebuilt(project, {}, build);
    return build;
  }
  if (recipe.needs_own_build(project)) {
    build.in_use = Store(project).use();
  }
  if (build.recipe.is_commit()) {
    use_commit(project, build);
  } else if (!build.recipe.source_dir.empty()) {
    use_folder(build);
  } else {
    use_working_tree(project, build);
  }
  return build;
}

Build build_variant(const Project& project, const Recipe& recipe, const std::vector<std::string>& targets) {
  auto build = check_out_variant(project, recipe);
  if (!recipe.prebuilt_dir.empty()) {
    use_prebuilt(project, targets, build);
  } else if (!recipe.needs_own_build(project)) {
    build_in_users_folder(project, targets, build);
  } else if (!build.source_dir.empty()) {
    build_in_own_folder(project, targets, build);
  }
  return build;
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
