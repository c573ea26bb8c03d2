#include "variant/own_build.hpp"

#include <fmt/core.h>

#include "process/system.hpp"
#include "variant/build_state.hpp"
#include "variant/cmake.hpp"
#include "variant/configuration.hpp"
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
                      build.recipe.name, asked, used->second.path.string()));
    }
  }
}

class OwnBuild {
 public:
  OwnBuild(const Project& project, const Configuration& configuration,
           const std::vector<std::string>& targets, Build& build)
      : project_(project),
        configuration_(configuration),
        targets_(targets),
        build_(build),
        state_(build.build_dir) {}

  void run() {
    // A killed compiler can leave half an object file. Ninja's log tells it so, but to make it is up to date.
    const bool resumable = project_.generator.starts_with("Ninja");
    const bool trusted =
        state_.configured_for(build_.source_dir) && (resumable || !state_.last_build_was_cut_short());
    const bool reusable = trusted && is_configured();
    if (!reusable || !state_.outputs_intact(build_)) {
      configure(/*from_nothing=*/reusable || !trusted);
      compile();
      return;
    }
    // A commit never changes, so if it stops building, the folder is at fault.
    const bool may_retry =
        build_.recipe.is_commit() && (state_.last_build_succeeded() || state_.last_build_was_cut_short());
    try {
      compile();
    } catch (const BuildError&) {
      if (!may_retry) {
        throw;
      }
      configure(/*from_nothing=*/true);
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

  bool is_configured() { return state_.configured_as(configuration_.identity()) && describe(); }

  void configure(bool from_nothing) {
    state_.forget_configuration();
    fs::remove_all(from_nothing ? build_.build_dir : build_.build_dir / "CMakeCache.txt");
    fs::remove_all(build_.build_dir / "tandem" / "plan");
    run_cmake(project_, build_, "configure", configuration_.prepare(build_));
    if (!describe()) {
      throw BuildError(
          fmt::format("cannot list the targets of {}, whose project replaces "
                      "CMAKE_PROJECT_TOP_LEVEL_INCLUDES; make it append to that list",
                      variant_label(build_)));
    }
    check_compilers(build_);
    state_.record_configuration(build_.source_dir, configuration_.identity());
  }

  void compile() {
    // The working tree may have gained or lost a target since this folder was configured.
    if (!build_.recipe.is_commit() && !targets_.empty()) {
      step({"tandem-plan"});
      describe();
    }
    step(names_);
  }

  void step(const std::vector<std::string>& names) {
    state_.begin_build();
    try {
      compile_targets(project_, build_, names);
    } catch (const BuildError&) {
      state_.end_build(build_, /*succeeded=*/false);
      throw;
    }
    state_.end_build(build_, /*succeeded=*/true);
  }

  const Project& project_;
  const Configuration& configuration_;
  const std::vector<std::string>& targets_;
  Build& build_;
  BuildState state_;
  std::vector<std::string> names_;
};

}  // namespace

void build_in_own_folder(const Project& project, const std::vector<std::string>& targets, Build& build) {
  const Configuration configuration(project, build);
  const auto& recipe = build.recipe;
  const auto family = fmt::format("{} {} {}", project.build_dir.string(), recipe.name,
                                  recipe.build_type.empty() ? project.config : recipe.build_type);
  build.build_dir = recipe.build_dir.empty()
                        ? Store(project).build_folder(family, configuration.identity(), build.source_root)
                        : recipe.build_dir;
  build.log = build.build_dir.string() + ".log";
  const auto machine = lock_this_machine(FileLock::Mode::shared);
  const auto folder = lock_folder(build.build_dir);
  write_atomically(build.log, "");
  OwnBuild(project, configuration, targets, build).run();
}

}  // namespace tandem
