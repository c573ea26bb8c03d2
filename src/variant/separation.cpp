#include "variant/separation.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <utility>

#include "binary/needs.hpp"
#include "model/host.hpp"
#include "text/strings.hpp"
#include "variant/build_files.hpp"
#include "variant/build_state.hpp"
#include "variant/cmake_code.hpp"
#include "variant/counterparts.hpp"
#include "variant/file_use.hpp"
#include "variant/own_sources.hpp"
#include "variant/scripts.hpp"
#include "variant/side.hpp"
#include "variant/staleness.hpp"
#include "variant/unseen.hpp"

namespace tandem {
namespace {

/// A file that was lent may lead the program to more, but one that reads what it wrote last time never ends.
constexpr int most_rounds_of_loans = 3;

bool has_own_trees(const Build& build) { return !build.sources_folder.empty(); }

}  // namespace

/// What can be done about one survey of one side. Each function returns whether it has changed anything.
class Separation::Remedies {
 public:
  Remedies(Separation& owner, const Job& job, const FileUse& use, std::size_t side,
           const std::string& failure)
      : owner_(owner),
        project_(owner.project_),
        job_(job),
        use_(use),
        side_(side),
        build_(owner.builds_[side]),
        tried_(owner.tried_[side]),
        failure_(failure) {}

  bool apply() {
    if (renew_stale_build()) {
      return true;
    }
    return has_own_trees(build_) && (avoid_leftovers() || build_used_targets() || build_all_plugins() ||
                                     keep_building_all() || supply_missing_files() || share_named_inputs() ||
                                     stop_leaks() || cure_failure() || even_out_paths());
  }

 private:
  bool rebuild_with(bool Recipe::*setting) {
    owner_.to_rebuild_.insert(side_);
    return build_.recipe.*setting = true;
  }

  bool changes_cmake_code() const { return std::ranges::any_of(build_.changed, is_cmake_code); }

  /// Has each side that uses the user's build folder built in a copy instead.
  bool copy_users_side(const std::string& reason) {
    bool any = false;
    for (std::size_t side = 0; side < owner_.builds_.size(); ++side) {
      Build& build = owner_.builds_[side];
      if (build.build_dir == project_.build_dir && !has_own_trees(build)) {
        build.recipe.apart = reason;
        build.in_own_folder = true;
        owner_.to_rebuild_.insert(side);
        any = true;
      }
    }
    return any;
  }

  /// A commit is built from nothing, but the working tree's folder only redoes what its rules know of.
  bool renew_stale_build() {
    const Recipe& recipe = build_.recipe;
    if (recipe.is_commit() || recipe.in_place || !recipe.prebuilt_dir.empty() || !recipe.source_dir.empty() ||
        !recipe.build_dir.empty() || build_.targets.empty() || tried_.afresh) {
      return false;
    }
    const std::string input = input_it_may_have_missed(build_, owner_.builds_.front());
    if (input.empty()) {
      return false;
    }
    if (has_own_trees(build_)) {
      return tried_.afresh = rebuild_with(&Recipe::afresh);
    }
    return copy_users_side(fmt::format("your build folder is older than {}, and may not follow it", input));
  }

  /// The libraries that a side loaded by itself and that this side has a target for, by the user's paths.
  std::vector<fs::path> plugins() const {
    const auto program = build_.targets.find(owner_.program_.target);
    std::vector<fs::path> files;
    std::ranges::copy_if(use_.used_by_any(), std::back_inserter(files), [&](const fs::path& file) {
      const auto own = own_counterpart(project_, build_, file);
      return own && !library_stem(file).empty() && !use_.maker_of(*own).empty() &&
             (program == build_.targets.end() || std::ranges::count(program->second.libraries, *own) == 0);
    });
    return files;
  }

  /// A build folder keeps the files of targets that are gone, and a program that scans for plugins finds
  /// them.
  bool avoid_leftovers() {
    bool any = false;
    for (const fs::path& file : changes_cmake_code() ? plugins() : std::vector<fs::path>()) {
      if (fs::exists(file) && !is_in_users_rules(file)) {
        owner_.leftovers_.insert(file);
        any |= copy_users_side(
            fmt::format("your build no longer makes {}; delete that file", file.generic_string()));
      }
    }
    return any;
  }

  /// Such a program would also find a plugin that only one commit has, once that is built.
  bool build_all_plugins() {
    return changes_cmake_code() && !plugins().empty() && owner_.build_all_everywhere();
  }

  /// A program that works among the sources may take longer if their path is longer.
  bool even_out_paths() {
    return build_.in_own_folder && !build_.targets.empty() && runs_among_sources(project_, owner_.program_) &&
           side_ == 0 && use_.has_read_changed_source() &&
           copy_users_side("its data has changed, and both sides should read it from equally long paths");
  }

  /// A plugin or a helper that nothing declares may be missing on one side, and out of date on another.
  bool build_used_targets() {
    const std::set<fs::path> built = use_.built_files();
    bool any = false;
    for (const fs::path& file : use_.used_by_any()) {
      const auto own = own_counterpart(project_, build_, file);
      const auto target =
          own && (!built.contains(*own) || (use_.leaked().contains(file) && use_.is_named(file)))
              ? use_.maker_of_original(*own, file)
              : "";
      if (!target.empty() && std::ranges::count(build_.recipe.also, target) == 0) {
        for (std::size_t side = 0; side < owner_.builds_.size(); ++side) {
          owner_.builds_[side].recipe.also.push_back(target);
          owner_.to_rebuild_.insert(side);
        }
        any = true;
      }
    }
    return any;
  }

  /// Building `all` has made the missing file, so the other sides' may be out of date too.
  bool keep_building_all() {
    const BuildState state(build_.build_dir);
    if (!fs::exists(tried_.awaited) || fs::is_symlink(tried_.awaited) || state.needs_all()) {
      return false;
    }
    state.record_need_for_all();
    owner_.build_all_everywhere();
    return true;
  }

  /// Whether the user's build, rather than the user, may have put the file there.
  bool may_be_made(const fs::path& users) {
    if (use_.is_named(users) || build_.build_dir == project_.build_dir) {
      return false;
    }
    return is_in_users_build(project_, users) || is_in_users_rules(users);
  }

  bool is_in_users_rules(const fs::path& users) {
    if (!rules_) {
      rules_ = build_rules(project_.build_dir);
    }
    return names_file(*rules_, users.filename().generic_string());
  }

  /// The build may run that script.
  bool is_named_by_a_script(const fs::path& users) const {
    return !use_.is_named(users) && !build_.targets.empty() &&
           !scripts_naming(build_, users.filename().generic_string()).empty();
  }

  /// A file that the change itself brings is held back for as long as the side works without it.
  bool may_be_new(const fs::path& users) {
    return build_.changed.contains(users.lexically_relative(build_.user_root).generic_string()) ||
           (may_be_made(users) && (!is_in_users_build(project_, users) || changes_cmake_code()));
  }

  bool supply_missing_files() {
    bool any = false;
    for (const fs::path& file : use_.used_by_any()) {
      const auto own = own_counterpart(project_, build_, file);
      const auto is_program = [&](const Side& side) { return std::ranges::count(side.artifacts, file) > 0; };
      if (!own || fs::exists(*own) || !fs::exists(file) || owner_.leftovers_.contains(file) ||
          std::ranges::any_of(job_.sides, is_program) ||
          (use_.has_read(file) && (use_.is_named(file) || use_.leaked().contains(file)))) {
        continue;
      }
      if (!build_.recipe.whole && (may_be_made(file) || is_named_by_a_script(file))) {
        tried_.awaited = *own;
        return rebuild_with(&Recipe::whole);
      }
      const bool is_needed = !use_.has_read(file) || !build_.in_own_folder;
      if (is_needed && tried_.loans < most_rounds_of_loans && (!failure_.empty() || !may_be_new(file))) {
        lend_file(build_, file, *own);
        any |= build_.in_own_folder;
      }
    }
    tried_.loans += any ? 1 : 0;
    return any;
  }

  bool move_to(bool own_folder) {
    const bool moves = !tried_.stays && build_.in_own_folder != own_folder &&
                       own_counterpart(project_, build_, owner_.program_.directory) &&
                       !std::exchange(own_folder ? tried_.own_folder : tried_.shared_folder, true);
    build_.in_own_folder = moves ? own_folder : build_.in_own_folder;
    return moves;
  }

  bool share_named_inputs() {
    if (!use_.missed_named_input() || std::exchange(tried_.stays, true)) {
      return false;
    }
    build_.in_own_folder = false;
    return true;
  }

  /// Variants are compiled with the user's paths in __FILE__, so that the same source gives the same bytes.
  bool use_own_paths() {
    return !build_.targets.empty() && !build_.recipe.own_paths && rebuild_with(&Recipe::own_paths);
  }

  /// An editor or another build may have opened the file, so a leak counts only if a second survey shows it
  /// too.
  bool stop_leaks() {
    return !use_.leaked().empty() &&
           (move_to(true) || !std::exchange(tried_.second_look, true) || use_own_paths());
  }

  /// Before a side counts as broken, everything that Tandem could have done to it is ruled out.
  bool cure_failure() {
    if (failure_.empty()) {
      return false;
    }
    const bool is_new = !build_.targets.empty() && BuildState(build_.build_dir).is_new_failure(failure_);
    if (is_new && (build_.is_cached || build_.has_borrowed) && !std::exchange(tried_.afresh, true)) {
      return rebuild_with(&Recipe::afresh);
    }
    const bool lost_a_file = std::ranges::any_of(
        build_.changed, [&](const std::string& file) { return !fs::exists(build_.user_root / file); });
    return move_to(!build_.in_own_folder) || (lost_a_file && use_own_paths());
  }

  Separation& owner_;
  const Project& project_;
  const Job& job_;
  const FileUse& use_;
  std::size_t side_;
  Build& build_;
  Tried& tried_;
  const std::string& failure_;
  std::optional<std::string> rules_;  ///< Of the user's build.
};

Separation::Separation(const Project& project, const Program& program, std::span<Build> builds)
    : project_(project), program_(program), builds_(builds), tried_(builds.size()) {
  // Only a side that runs in the user's folder shows which untracked files the others have to be lent.
  const bool has_guide = std::ranges::any_of(builds, [&](const Build& build) {
    return build.source_root == build.user_root && build.build_dir == project.build_dir;
  });
  for (Build& build : builds) {
    // While nothing that it is likely to read there has changed, the very same folder is the fairest.
    const bool can_share = build.recipe.is_commit() && !build.targets.empty() &&
                           runs_among_sources(project, program) &&
                           std::ranges::all_of(build.changed, [&](const std::string& file) {
                             return is_source_or_document(file) && fs::exists(build.user_root / file) &&
                                    fs::exists(build.source_root / file);
                           });
    build.in_own_folder = has_guide && has_own_trees(build) && !can_share &&
                          (abilities().watches_files || !program.depends.empty() || may_differ_unseen(build));
  }
  if (std::ranges::any_of(builds, [](const Build& build) {
        return has_own_trees(build) && BuildState(build.build_dir).needs_all();
      })) {
    build_all_everywhere();
  }
}

bool Separation::build_all_everywhere() {
  bool any = false;
  for (std::size_t side = 0; side < builds_.size(); ++side) {
    if (!std::exchange(builds_[side].recipe.whole, true) &&
        !BuildState(builds_[side].build_dir).needs_all()) {
      to_rebuild_.insert(side);
      any = true;
    }
  }
  return any;
}

Inspector Separation::inspector(const Job& job) {
  const auto inspect = [this, &job](const std::vector<Conduct>& conduct, bool complete) {
    Inspection found;
    bool rearranged = false;
    for (std::size_t side = 0; side < builds_.size(); ++side) {
      if (!job.sides[side].absent) {
        const FileUse use(project_, program_, job, builds_, conduct, side);
        rearranged |= Remedies(*this, job, use, side, conduct[side].failure).apply();
        use.report(found);
      }
      if (!abilities().watches_files) {
        allow_for_unseen_files(builds_.front(), side, found);
      } else if (!complete) {
        found.other_data[side] = "the files that the program opened could not be watched";
      }
    }
    if (rearranged) {
      throw SidesRearranged();
    }
    if (!complete && abilities().watches_files) {
      found.uncompared.emplace_back(
          "not all the files that the programs opened could be watched, so one side may have read the "
          "other's; raise the sysctl limits fs.inotify.max_user_watches, max_user_instances and "
          "max_queued_events");
    }
    return found;
  };
  return {abilities().watches_files ? folders_to_watch(project_, builds_) : std::vector<fs::path>(), inspect};
}

}  // namespace tandem
