#include "variant/own_build.hpp"

#include <fmt/core.h>

#include "process/system.hpp"
#include "variant/build_files.hpp"
#include "variant/build_state.hpp"
#include "variant/checkout.hpp"
#include "variant/choices.hpp"
#include "variant/cmake.hpp"
#include "variant/configuration.hpp"
#include "variant/lending.hpp"
#include "variant/manifests.hpp"
#include "variant/outputs.hpp"
#include "variant/own_sources.hpp"
#include "variant/scripts.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

/// A toolchain file or the project can overrule the cache, and the comparison would then be of nothing.
void check_compilers(const Build& build) {
  for (const auto& [language, asked] :
       {std::pair("C", build.recipe.c_compiler), {"CXX", build.recipe.cxx_compiler}}) {
    const auto used = build.compilers.find(language);
    const auto wanted = asked.empty() ? std::nullopt : find_program(asked);
    if (std::error_code ignored;
        wanted && used != build.compilers.end() && !fs::equivalent(*wanted, used->second.path, ignored)) {
      throw BuildError(
          fmt::format("variant {} asks for {}, but the project or its toolchain file sets {}; give "
                      "the variant another with CACHE CMAKE_TOOLCHAIN_FILE=<file>",
                      build.recipe.name, asked, used->second.path.generic_string()));
    }
  }
}

class OwnBuild {
 public:
  OwnBuild(const Project& project, const Configuration& configuration,
           const std::vector<std::string>& targets, fs::path folder, Build& build, const Announce& announce)
      : project_(project),
        configuration_(configuration),
        targets_(targets),
        folder_(std::move(folder)),
        build_(build),
        announce_(announce),
        state_(build.build_dir) {
    targets_.insert(targets_.end(), build.recipe.also.begin(), build.recipe.also.end());
  }

  void prepare() {
    if (state_.last_build_was_cut_short()) {
      stop_lending(build_);
    }
    // A killed compiler can leave half an object file. Ninja's log tells it so, but to make it is up to date.
    const bool resumable = project_.generator.starts_with("Ninja");
    const bool trusted = !build_.recipe.afresh && state_.configured_for(build_.source_dir) &&
                         (resumable || !state_.last_build_was_cut_short()) && state_.outside_inputs_intact();
    const bool is_configured = state_.configured_as(configuration_.identity());
    // A folder that the key chose can differ only in where Tandem was.
    const bool reusable = trusted && (is_configured || build_.recipe.build_dir.empty()) && describe();
    const bool intact = reusable && state_.outputs_intact(build_);
    build_.is_cached = reusable ? intact : trusted;
    if (!intact || !is_configured || !is_owner(build_)) {
      configure(/*from_nothing=*/!build_.is_cached);
    }
  }

  void build() {
    const auto join = [&] { return join_lenders(project_, build_, folder_, configuration_.key()); };
    // A commit never changes, so if it stops building, the folder is at fault.
    const bool was_sound = build_.is_cached && build_.recipe.is_commit() &&
                           (state_.last_build_succeeded() || state_.last_build_was_cut_short());
    build_.has_borrowed = join() && !build_.is_cached;
    const bool may_retry = build_.has_borrowed || was_sound;
    try {
      compile();
    } catch (const BuildError&) {
      if (!may_retry) {
        throw;
      }
      build_.is_cached = build_.has_borrowed = false;
      configure(/*from_nothing=*/true);
      join();
      dismiss_lenders(build_);
      compile();
    }
  }

 private:
  /// Reads what the folder says about itself into the build. False if it cannot.
  bool describe() {
    const auto& type = build_.recipe.build_type;
    const auto described = Targets::read(build_.build_dir, type.empty() ? project_.config : type);
    if (described) {
      names_ = describe_build(project_, *described, targets_, build_);
    }
    return described && !build_.settings.empty();
  }

  void configure(bool from_nothing) {
    if (from_nothing && announce_) {
      announce_(fmt::format("building {}, which is not in the cache; its log is {}", variant_label(build_),
                            build_.log.generic_string()));
    }
    state_.forget_configuration();
    remove_tree(from_nothing ? folder_ : build_.build_dir / "CMakeCache.txt");
    surround();
    remove_tree(build_.build_dir / "tandem" / "plan");
    forget_owner(build_);
    run_cmake(project_, build_, "configure", configuration_.prepare(build_));
    keep_sources();
    become_owner(build_);
    if (!describe()) {
      throw BuildError(
          fmt::format("cannot list the targets of {}, whose project replaces "
                      "CMAKE_PROJECT_TOP_LEVEL_INCLUDES; make it append to that list",
                      variant_label(build_)));
    }
    check_compilers(build_);
    divert_copies(build_, folder_);
    // Unlike Ninja, make would take the copy of a file that the user's build generated for its own.
    if (from_nothing && !build_.copied_from.empty() && !project_.generator.starts_with("Ninja")) {
      compile_if_possible(project_, build_, {"clean"});
    }
    state_.record_configuration(build_.source_dir, configuration_.identity());
  }

  void compile() {
    // The working tree may have gained or lost a target since this folder was configured.
    if (!build_.recipe.is_commit() && !targets_.empty()) {
      step({"tandem-plan"});
      describe();
      divert_copies(build_, folder_);
    }
    if (build_.recipe.whole || state_.needs_all()) {
      compile_if_possible(project_, build_, {"all"});
    }
    step(names_);
    if (build_.recipe.build_dir.empty()) {
      link_sources(project_, build_, folder_);
    }
  }

  /// In a build among the sources, the links would be in the way of what CMake writes.
  void surround() const {
    if (build_.build_dir != folder_) {
      link_sources(project_, build_, folder_);
    }
  }

  void keep_sources() const {
    if (build_.recipe.is_commit()) {
      accept_modifications(build_.source_root);
    }
  }

  void step(const std::vector<std::string>& names) {
    if (names.empty()) {
      return;
    }
    state_.begin_build();
    try {
      compile_targets(project_, build_, names);
    } catch (const BuildError&) {
      keep_sources();
      state_.end_build(build_, /*succeeded=*/false);
      throw;
    }
    keep_sources();
    if (state_.end_build(build_, /*succeeded=*/true)) {
      state_.record_outside_inputs(outside_inputs(project_, build_));
    }
  }

  const Project& project_;
  const Configuration& configuration_;
  std::vector<std::string> targets_;
  fs::path folder_;  ///< Holds the build folder, or is it.
  Build& build_;
  const Announce& announce_;
  BuildState state_;
  std::vector<std::string> names_;
};

}  // namespace

bool build_in_own_folder(const Project& project, const std::vector<std::string>& targets, Build& build,
                         const Announce& announce, const std::function<bool()>& should_stop) {
  const auto machine = lock_this_machine(FileLock::Mode::shared);
  const CMakeCache choices = user_choices(project, build);
  const Configuration configuration(project, build, choices);
  const auto& recipe = build.recipe;
  const auto family =
      fmt::format("{} {} {} {}", project.build_dir.generic_string(), recipe.name,
                  recipe.build_type.empty() ? project.config : recipe.build_type, recipe.own_paths);
  const fs::path folder = recipe.build_dir.empty()
                              ? Store(project).build_folder(family, configuration.key(), build.sources_folder)
                              : recipe.build_dir;
  build.build_dir = build_dir_in(folder, project, build);
  build.log = folder.generic_string() + ".log";
  const auto sources = lock_folder(build.sources_folder);
  const auto building = lock_folder(folder);
  const LoansRecalled recalled(build);
  write_atomically(build.log, "");
  const auto attempt = [&] {
    OwnBuild own(project, configuration, targets, folder, build, announce);
    own.prepare();
    if (!should_stop || !should_stop()) {
      own.build();
    }
  };
  try {
    attempt();
  } catch (const BuildError& error) {
    const auto copied = copy_what_is_missing(project, build, error.what());
    if (copied.empty()) {
      throw;
    }
    for (const fs::path& name : copied) {
      build.notes.push_back(fmt::format("{} does not build without what git lacks, and got a copy of your {}",
                                        recipe.name, name.generic_string()));
    }
    forget_owner(build);
    attempt();
  }
  report_manifests(build);
  std::set<fs::path> taken = untracked_inputs(project, choices, build);
  taken.merge(copies_in_checkout(build));
  report_generated(build, taken, build.uncompared);
  report_lost_choices(project, choices, build);
  return !should_stop || !should_stop();
}

}  // namespace tandem
