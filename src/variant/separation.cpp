#include "variant/separation.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "binary/code.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "variant/build_state.hpp"
#include "variant/counterparts.hpp"
#include "variant/own_sources.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"
#include "variant/targets.hpp"

namespace tandem {
namespace {

void add_folders(const fs::path& top, const fs::path& store, std::set<fs::path>& folders) {
  if (top.empty() || !folders.insert(top).second) {
    return;
  }
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(top, ignored)) {
    const fs::path& path = entry.path();
    if (entry.is_directory(ignored) && !entry.is_symlink(ignored) && path.filename() != ".git" &&
        path != store && !holds_a_build(path)) {
      add_folders(path, store, folders);
    }
  }
}

/// Other drivers, CTest and editors read these at any time.
bool belongs_to_cmake(const fs::path& file) {
  static const Regex name(
      R"(^(CMake(Cache|Lists)\.txt|CTest.*|Makefile|compile_commands\.json|\.git(ignore|attributes|modules)|\.ninja_.*|.*\.(cmake|ninja))$|^LastTest)");
  return name.search(file.filename().string());
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

bool has_same_content(const fs::path& first, const fs::path& second) {
  return is_same_file(first, second) || same_code(first, second);
}

bool has_own_trees(const Build& build) { return !build.sources_folder.empty(); }

/// The paths in the side's own words, which the user named and which are therefore shared.
std::vector<fs::path> named_inputs(const Job& job, const Side& side) {
  std::vector<fs::path> paths = job.data;
  std::vector<std::string> words = side.full_command().argv;
  for (const auto& [name, value] : side.command.environment) {
    words.push_back(name == "LD_LIBRARY_PATH" ? "" : value.value_or(""));
  }
  for (const auto& word : words) {
    for (const auto part : split_fields(word, ':')) {
      const auto start = std::min(part.find('/'), part.size());
      if (start < part.size() && (start == 0 || part[start - 1] == '=' || part[start - 1] == '@')) {
        paths.push_back(fs::path(part.substr(start)).lexically_normal());
      }
    }
  }
  return paths;
}

/// "a, b, c and 4 more".
std::string list_files(const std::set<fs::path>& files) {
  constexpr std::size_t most_named = 3;
  std::string text;
  std::size_t count = 0;
  for (auto file = files.begin(); file != files.end() && count < most_named; ++file) {
    text += (count++ == 0 ? "" : ", ") + file->string();
  }
  return files.size() > count ? fmt::format("{} and {} more", text, files.size() - count) : text;
}

}  // namespace

/// One look at what one side has done.
class Separation::Review {
 public:
  Review(Separation& owner, const Job& job, const std::vector<Conduct>& conduct, std::size_t side)
      : owner_(owner),
        project_(owner.project_),
        job_(job),
        conduct_(conduct),
        side_(side),
        build_(owner.builds_[side]),
        targets_(Targets::read(build_.build_dir, build_.info.build_type)),
        named_(named_inputs(job, job.sides[side])) {
    for (const fs::path& file : conduct[side].read) {
      sort_out(file);
    }
  }

  /// Returns whether it has changed anything.
  bool remedy() {
    return has_own_trees(build_) &&
           (build_used_targets() || supply_missing_files() || stop_leaks() || cure_failure());
  }

  void report(Inspection& found) const {
    const std::string& name = build_.info.name;
    if (!leaked_.empty()) {
      found.uncompared.push_back(
          fmt::format("{} used your {} instead of its own, which differs; have the program find it from its "
                      "own folder or the working directory",
                      name, list_files(leaked_)));
    }
    if (!borrowed_.empty()) {
      found.uncompared.push_back(
          fmt::format("{} used {} from your build, since its own has no such file; name its target in "
                      "DEPENDS, or, if it is an input, the file in DATA",
                      name, list_files(borrowed_)));
    }
    if (!shared_.empty()) {
      found.notes.push_back(
          fmt::format("{} differs in {}, but the declaration names it as an input, so all sides read yours",
                      list_files(shared_), name));
    }
    for (const auto& target : side_ == 0 ? build_.recipe.also : std::vector<std::string>()) {
      found.notes.push_back(fmt::format(
          "the program uses the target {}, so that was built too; name it in DEPENDS to save a second survey",
          target));
    }
    if (side_ > 0 && job_.sides[side_].identical && !reads_same_as_first()) {
      found.not_identical.insert(side_);
    }
  }

 private:
  bool first_time(const std::string& remedy) const { return owner_.tried_.emplace(side_, remedy).second; }
  bool has_failed() const { return !conduct_[side_].failure.empty(); }
  bool is_named(const fs::path& file) const {
    return std::ranges::any_of(named_, [&](const fs::path& path) { return is_inside(file, path); });
  }
  std::string maker_of(const fs::path& own) const { return targets_ ? targets_->maker_of(own) : ""; }

  /// FetchContent's downloads are shared only where both sides declare the same.
  bool is_download(const fs::path& users) const {
    return std::ranges::any_of(project_.fetched_content, [&](const std::string& entry) {
      return is_inside(users, entry.substr(entry.find('=', entry.find('=') + 1) + 1));
    });
  }

  void sort_out(const fs::path& file) {
    const auto own = own_counterpart(project_, build_, file);
    if (!own || (fs::exists(*own) && !is_same_file(file, *own) && same_code(file, *own))) {
      return;
    }
    if (fs::exists(*own) && !is_same_file(file, *own)) {
      (is_named(file) && maker_of(*own).empty() ? shared_ : leaked_).insert(file);
    } else if (is_in_users_build(project_, file) && !is_named(file) && !is_download(file)) {
      borrowed_.insert(file);
    }
  }

  /// The user's files that any side has read, or read its own copy of.
  std::set<fs::path> used_files() const {
    std::set<fs::path> files;
    for (std::size_t side = 0; side < conduct_.size(); ++side) {
      for (const fs::path& file : conduct_[side].read) {
        files.insert(users_counterpart(project_, owner_.builds_[side], file).value_or(file));
      }
    }
    return files;
  }

  /// A plugin or a helper that nothing declares may be missing on one side, and out of date on another.
  bool build_used_targets() {
    std::set<fs::path> built;
    for (const auto& [name, target] : build_.targets) {
      built.insert(target.file.lexically_normal());
      for (const auto& file :
           targets_ ? targets_->files_needed_by(name, {"EXECUTABLE", "SHARED_LIBRARY", "MODULE_LIBRARY"})
                    : target.libraries) {
        built.insert(file.lexically_normal());
      }
    }
    bool any = false;
    for (const fs::path& file : used_files()) {
      const auto own = own_counterpart(project_, build_, file);
      const auto target =
          own && (!built.contains(*own) || (leaked_.contains(file) && is_named(file))) ? maker_of(*own) : "";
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

  /// A file that the change itself brings is held back for as long as the side works without it.
  bool may_be_new(const fs::path& users) const {
    if (!is_in_users_build(project_, users)) {
      return build_.changed.contains(users.lexically_relative(build_.user_root));
    }
    return !is_download(users) && std::ranges::any_of(build_.changed, [](const fs::path& file) {
      return file.filename() == "CMakeLists.txt" || file.extension() == ".cmake";
    });
  }

  bool supply_missing_files() {
    bool any = false;
    for (const fs::path& file : used_files()) {
      const auto own = own_counterpart(project_, build_, file);
      const auto is_program = [&](const Side& side) { return std::ranges::count(side.artifacts, file) > 0; };
      if (!own || fs::exists(*own) || !fs::exists(file) || std::ranges::any_of(job_.sides, is_program) ||
          (conduct_[side_].read.contains(file) && is_named(file))) {
        continue;
      }
      const bool may_be_made = is_in_users_build(project_, file) && !is_download(file) && !is_named(file);
      if (may_be_made && !BuildState(build_.build_dir).needs_all() && first_time("all")) {
        build_.recipe.whole = true;
        owner_.to_rebuild_.insert(side_);
        return true;
      }
      if (!conduct_[side_].read.contains(file) || !build_.in_own_folder) {
        const bool lends = (has_failed() || !may_be_new(file)) && first_time(file);
        if (lends) {
          lend_file(build_, file, *own);
        }
        any |= lends && build_.in_own_folder;
      }
    }
    return any;
  }

  bool move_to(bool own_folder) {
    const bool moves = build_.in_own_folder != own_folder &&
                       own_counterpart(project_, build_, owner_.program_.directory) &&
                       first_time(own_folder ? "own folder" : "shared folder");
    build_.in_own_folder = moves ? own_folder : build_.in_own_folder;
    return moves;
  }

  /// Variants are compiled with the user's paths in __FILE__, so that the same source gives the same bytes.
  bool use_own_paths() {
    if (build_.targets.empty() || build_.recipe.own_paths) {
      return false;
    }
    build_.recipe.own_paths = true;
    owner_.to_rebuild_.insert(side_);
    return true;
  }

  /// An editor or another build may have opened the file, so a leak counts only if a second survey shows it
  /// too.
  bool stop_leaks() {
    return !leaked_.empty() && (move_to(true) || first_time("look again") || use_own_paths());
  }

  /// Before a side counts as broken, everything that Tandem could have done to it is ruled out.
  bool cure_failure() {
    if (!has_failed()) {
      return false;
    }
    const bool is_new =
        !build_.targets.empty() && BuildState(build_.build_dir).is_new_failure(conduct_[side_].failure);
    if (is_new && build_.is_cached && first_time("afresh")) {
      build_.recipe.afresh = true;
      owner_.to_rebuild_.insert(side_);
      return true;
    }
    const bool lost_a_file = std::ranges::any_of(
        build_.changed, [&](const std::string& file) { return !fs::exists(build_.user_root / file); });
    return move_to(!build_.in_own_folder) || (lost_a_file && use_own_paths());
  }

  bool reads_same_as_first() const {
    const auto as_read_by = [&](std::size_t side, const fs::path& users) {
      return conduct_[side].read.contains(users)
                 ? users
                 : own_counterpart(project_, owner_.builds_[side], users).value_or(users);
    };
    return std::ranges::all_of(used_files(), [&](const fs::path& file) {
      return has_same_content(as_read_by(0, file), as_read_by(side_, file));
    });
  }

  Separation& owner_;
  const Project& project_;
  const Job& job_;
  const std::vector<Conduct>& conduct_;
  std::size_t side_;
  Build& build_;
  std::optional<Targets> targets_;
  std::vector<fs::path> named_;
  std::set<fs::path> leaked_;    ///< The user's files that it read although its own differ.
  std::set<fs::path> shared_;    ///< Likewise, but the user named them.
  std::set<fs::path> borrowed_;  ///< Files of the user's build that it read and has none of.
};

Separation::Separation(const Project& project, const Program& program, std::span<Build> builds)
    : project_(project), program_(program), builds_(builds) {
  // Only a side that runs in the user's folder shows which untracked files the others have to be lent.
  const bool has_guide = std::ranges::any_of(builds, [&](const Build& build) {
    return build.source_root == build.user_root && build.build_dir == project.build_dir;
  });
  for (Build& build : builds) {
    build.in_own_folder = has_guide && has_own_trees(build);
  }
}

Inspector Separation::inspector(const Job& job) {
  std::set<fs::path> folders;
  const fs::path store = Store(project_).root();
  add_folders(project_.build_dir, store, folders);
  for (const Build& build : builds_) {
    for (const fs::path& top : {build.user_root, build.source_root, build.build_dir}) {
      add_folders(top, store, folders);
    }
  }
  const auto inspect = [this, &job](std::vector<Conduct> conduct, bool complete) {
    for (Conduct& side : conduct) {
      std::erase_if(side.read, belongs_to_cmake);
    }
    Inspection found;
    bool rearranged = false;
    for (std::size_t side = 0; side < builds_.size(); ++side) {
      if (!job.sides[side].absent) {
        Review review(*this, job, conduct, side);
        rearranged |= review.remedy();
        review.report(found);
      }
      if (!complete) {
        found.not_identical.insert(side);
      }
    }
    if (rearranged) {
      throw SidesRearranged();
    }
    if (!complete) {
      found.uncompared.emplace_back(
          "not all the files that the programs opened could be watched, so one side may have read the "
          "other's; raise the sysctl limits fs.inotify.max_user_watches, max_user_instances and "
          "max_queued_events");
    }
    return found;
  };
  return {{folders.begin(), folders.end()}, inspect};
}

}  // namespace tandem
