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

void use_commit(const Plan& plan, Build& build) {
  const auto& recipe = build.recipe;
  const auto git = Git::containing(plan.project.source_dir);
  const auto revision = recipe.at_baseline
                            ? choose_baseline(plan, git)
                            : named_revision(git, recipe.git_ref, "the GIT_REF of " + recipe.name);
  build.info.commit = revision.commit;
  build.info.reason = revision.reason;
  build.source_dir.clear();
  if (revision.commit.empty()) {
    return;
  }
  // Spelt as CMake spells it, which may be through a symbolic link that git resolves.
  const auto below_top = fs::relative(plan.project.source_dir, git.folder());
  for (const auto& part : below_top) {
    build.user_root = part == "." ? build.user_root : build.user_root.parent_path();
  }
  if (!fs::equivalent(build.user_root, git.folder())) {
    build.user_root = git.folder();
  }

  build.source_root = Store(plan).checkout_folder(revision.commit);
  const auto lock = lock_folder(build.source_root);
  check_out(git, revision.commit, build.source_root);
  const auto project = below_top == "." ? build.source_root : build.source_root / below_top;
  if (fs::exists(project / "CMakeLists.txt")) {
    build.source_dir = project;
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

void use_working_tree(const Plan& plan, Build& build) {
  build.info.reason = "the working tree";
  try {
    build.info.commit = Git(plan.project.source_dir).commit("HEAD").value_or("");
  } catch (const Error&) {
    // The working tree needs no git; the commit is only for the report.
    build.info.commit.clear();
  }
}

void build_in_users_folder(const Plan& plan, const std::vector<std::string>& targets, Build& build) {
  build.log = plan.tandem_dir() / "current.log";
  const auto names = describe_build(plan, user_targets(plan), targets, build);
  if (names.empty()) {
    return;
  }
  const auto machine = lock_this_machine(FileLock::Mode::shared);
  const auto folder = lock_folder(plan.tandem_dir() / "current");
  write_atomically(build.log, "");
  compile_targets(plan, build, names);
  // Building may have run CMake again.
  describe_build(plan, user_targets(plan), targets, build);
}

}  // namespace

Build unbuilt_variant(const Plan& plan, const Recipe& recipe) {
  Build build{.recipe = recipe, .info = {.name = recipe.name}, .build_dir = plan.project.build_dir};
  build.source_dir = build.source_root = build.user_root = plan.project.source_dir;
  return build;
}

Build check_out_variant(const Plan& plan, const Recipe& recipe) {
  auto build = unbuilt_variant(plan, recipe);
  if (const auto folder = recipe.at_baseline ? baseline_folder(plan) : std::nullopt) {
    build.recipe.at_baseline = false;
    build.recipe.source_dir = *folder;
  }
  if (!recipe.prebuilt_dir.empty()) {
    use_prebuilt(plan, {}, build);
    return build;
  }
  if (recipe.needs_own_build(plan)) {
    build.in_use = Store(plan).use();
  }
  if (build.recipe.is_commit()) {
    use_commit(plan, build);
  } else if (!build.recipe.source_dir.empty()) {
    use_folder(build);
  } else {
    use_working_tree(plan, build);
  }
  return build;
}

Build build_variant(const Plan& plan, const Recipe& recipe, const std::vector<std::string>& targets) {
  auto build = check_out_variant(plan, recipe);
  if (!recipe.prebuilt_dir.empty()) {
    use_prebuilt(plan, targets, build);
  } else if (!recipe.needs_own_build(plan)) {
    build_in_users_folder(plan, targets, build);
  } else if (!build.source_dir.empty()) {
    build_in_own_folder(plan, targets, build);
  }
  return build;
}

void refresh_plan(const Plan& plan) {
  auto build = unbuilt_variant(plan, {.name = "current"});
  build.info.build_type = plan.config;
  build.log = plan.tandem_dir() / "current.log";
  const auto machine = lock_this_machine(FileLock::Mode::shared);
  const auto folder = lock_folder(plan.tandem_dir() / "current");
  write_atomically(build.log, "");
  compile_targets(plan, build, {"tandem-plan"});
}

}  // namespace tandem
