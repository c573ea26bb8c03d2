#include "variant/file_use.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "binary/code.hpp"
#include "binary/executable.hpp"
#include "model/host.hpp"
#include "text/strings.hpp"
#include "variant/cmake_code.hpp"
#include "variant/counterparts.hpp"
#include "variant/outputs.hpp"
#include "variant/paths.hpp"
#include "variant/scripts.hpp"
#include "variant/store.hpp"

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
  const auto name = file.filename().generic_string();
  return is_cmake_code(file) || contains(name, ".ninja") || name.starts_with(".git") ||
         name.starts_with("CTest") || name.starts_with("LastTest") || name == "CMakeCache.txt" ||
         name == "Makefile" || name == "compile_commands.json";
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

bool has_same_content(const fs::path& first, const fs::path& second) {
  return is_same_file(first, second) || same_code(first, second);
}

/// A relative word counts if there is such a file.
std::vector<fs::path> named_inputs(const Program& program, const Job& job) {
  std::vector<fs::path> paths = job.data;
  for (const auto* words : {&program.args, &program.environment, &program.launcher}) {
    for (const auto& word : *words) {
      for (const auto part : split_fields(word, conventions().list_separator)) {
        const fs::path named = part.substr(part.find_first_of("=@") + 1);
        const fs::path path = (program.directory / named).lexically_normal();
        if (std::error_code ignored;
            named.is_absolute() || (fs::exists(path, ignored) && !is_inside(program.directory, path))) {
          paths.push_back(path);
        }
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
    text += (count++ == 0 ? "" : ", ") + file->generic_string();
  }
  return files.size() > count ? fmt::format("{} and {} more", text, files.size() - count) : text;
}

}  // namespace

std::vector<fs::path> folders_to_watch(const Project& project, std::span<const Build> builds) {
  std::set<fs::path> folders;
  const fs::path store = Store(project).root();
  add_folders(project.build_dir, store, folders);
  for (const Build& build : builds) {
    for (const fs::path& top : {build.user_root, build.source_root, build.build_dir}) {
      add_folders(top, store, folders);
    }
    std::ranges::copy(diverted_folders(build), std::inserter(folders, folders.end()));
  }
  return {folders.begin(), folders.end()};
}

FileUse::FileUse(const Project& project, const Program& program, const Job& job,
                 std::span<const Build> builds, const std::vector<Conduct>& conduct, std::size_t side)
    : project_(project),
      job_(job),
      builds_(builds),
      conduct_(conduct),
      side_(side),
      build_(builds[side]),
      targets_(Targets::read(build_.build_dir, build_.info.build_type)),
      named_(named_inputs(program, job)) {
  for (std::size_t reader = 0; reader < conduct.size(); ++reader) {
    for (const fs::path& file : conduct[reader].read) {
      if (belongs_to_cmake(file)) {
        continue;
      }
      used_by_any_.insert(users_counterpart(project, builds[reader], file).value_or(file));
      if (reader == side) {
        sort_out(file);
      }
    }
  }
}

bool FileUse::is_named(const fs::path& users) const {
  return std::ranges::any_of(named_, [&](const fs::path& path) { return is_inside(users, path); });
}

bool FileUse::has_read_changed_source() const {
  return std::ranges::any_of(build_.changed, [&](const std::string& file) {
    return used_by_any_.contains(build_.user_root / file);
  });
}

bool FileUse::is_built_program(const fs::path& users) const {
  return is_in_users_build(project_, users) && read_executable(users);
}

std::string FileUse::maker_of_original(const fs::path& own, const fs::path& users) const {
  const std::string maker = maker_of(own);
  return maker.empty() && targets_ && !fs::exists(own) && is_built_program(users)
             ? targets_->maker_of(own.filename())
             : maker;
}

std::set<fs::path> FileUse::built_files() const {
  std::set<fs::path> built;
  for (const auto& [name, target] : build_.targets) {
    built.insert(target.file.lexically_normal());
    for (const auto& file :
         targets_ ? targets_->files_needed_by(name, {"EXECUTABLE", "SHARED_LIBRARY", "MODULE_LIBRARY"})
                  : target.libraries) {
      built.insert(file.lexically_normal());
    }
  }
  return built;
}

/// A changed link may have led to the file, or it may stand in for one beside it that the change has deleted.
bool FileUse::was_reached_otherwise(const fs::path& users) const {
  return std::ranges::any_of(build_.changed, [&](const std::string& name) {
    const fs::path changed = build_.user_root / name;
    std::error_code missing;
    return fs::is_symlink(changed) ? is_inside(users, fs::canonical(changed, missing))
                                   : changed.parent_path() == users.parent_path() &&
                                         changed.extension() == users.extension() && !fs::exists(changed);
  });
}

void FileUse::sort_out(const fs::path& file) {
  if (const auto users = users_counterpart(project_, build_, file)) {
    const bool is_input = build_.in_own_folder && is_named(*users) && maker_of(file).empty() &&
                          !is_in_users_build(project_, *users);
    missed_named_input_ |= is_input && fs::exists(*users) && !same_code(file, *users) &&
                           std::ranges::count(job_.sides[side_].artifacts, file) == 0;
    return;
  }
  const auto own = own_counterpart(project_, build_, file);
  if (!own) {
    return;
  }
  const bool is_lent = is_same_file(file, *own);
  const bool is_new = !fs::exists(*own) &&
                      build_.changed.contains(file.lexically_relative(build_.user_root).generic_string());
  if (is_new || (fs::exists(*own) && !is_lent && (!same_code(file, *own) || was_reached_otherwise(file)))) {
    (is_named(file) && maker_of(*own).empty() && !is_built_program(file) ? shared_ : leaked_).insert(file);
  } else if ((is_lent || !fs::exists(*own)) && (!is_named(file) || is_built_program(file))) {
    (is_in_users_build(project_, file) ? borrowed_ : lent_).insert(file);
  }
}

std::set<fs::path> FileUse::changed_data() const {
  const auto as_read_by = [&](std::size_t side, const fs::path& users) {
    return conduct_[side].read.contains(users)
               ? users
               : own_counterpart(project_, builds_[side], users).value_or(users);
  };
  std::set<fs::path> files;
  for (const fs::path& file : used_by_any_) {
    const fs::path own = as_read_by(side_, file);
    const auto is_own = [&](const fs::path& program) { return is_same_file(program, own); };
    if (std::ranges::none_of(job_.sides[side_].programs, is_own) &&
        !has_same_content(as_read_by(0, file), own)) {
      files.insert(is_inside(file, build_.user_root) ? file.lexically_relative(build_.user_root) : file);
    }
  }
  return files;
}

void FileUse::report(Inspection& found) const {
  const std::string& name = build_.info.name;
  const auto tell = [&](std::vector<std::string>& lines, const std::set<fs::path>& files, const char* text) {
    if (!files.empty()) {
      lines.push_back(fmt::format(fmt::runtime(text), name, list_files(files)));
    }
  };
  tell(found.uncompared, leaked_,
       "{0} used your {1} instead of its own, which differs; have the program find it from its own folder or "
       "the working directory");
  tell(found.uncompared, borrowed_,
       "{0} used {1} from your build, since its own has no such file; name its target in DEPENDS, or, if it "
       "is an input, the file in DATA");
  tell(found.notes, lent_, "{0} read your {1}, since git has no such file for it");
  report_generated(build_, lent_, found.uncompared);
  // A whole tree holds the project's own data too.
  const bool names_tree = is_named(project_.source_dir) || is_named(project_.build_dir);
  tell(names_tree ? found.uncompared : found.notes, shared_,
       "{1} differs in {0}, but the declaration names it as an input, so all sides read yours");
  for (const auto& target : side_ == 0 ? build_.recipe.also : std::vector<std::string>()) {
    found.notes.push_back(fmt::format(
        "the program uses the target {}, so that was built too; name it in DEPENDS to save a second survey",
        target));
  }
  if (const Side& side = job_.sides[side_]; side_ > 0 && (side.identical || !side.programs.empty())) {
    if (const auto files = changed_data(); !files.empty()) {
      found.other_data[side_] =
          fmt::format("the program reads {}, which the change affects", list_files(files));
    }
  }
}

}  // namespace tandem
