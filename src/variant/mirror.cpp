#include "variant/mirror.hpp"

#include <fmt/core.h>
#include <map>

#include "model/error.hpp"
#include "model/host.hpp"
#include "process/files.hpp"
#include "process/signals.hpp"
#include "text/strings.hpp"
#include "variant/checkout.hpp"
#include "variant/cmake_code.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

/// What is not in git and goes past this is taken to be data, until a build fails without it.
constexpr Bulk most_copied{std::uintmax_t{256} << 20, 5000};
constexpr Bulk most_copied_for_build{std::uintmax_t{8} << 30, 500'000};

bool exceeds(const fs::path& path, Bulk most) { return bulk_of(path, most).exceeds(most); }

/// A folder stands for all that it holds.
std::set<fs::path> untracked_in(const Git& git, bool only_ignored) {
  std::vector<std::string> query{"ls-files", "-z", "--others", "--directory"};
  if (only_ignored) {
    query.insert(query.end(), {"--ignored", "--exclude-standard"});
  }
  std::set<fs::path> paths;
  for (const auto& name : git.list(query, '\0')) {
    paths.insert(git.folder() / name.substr(0, name.size() - (name.ends_with('/') ? 1 : 0)));
  }
  return paths;
}

bool leads_to_a_build(const fs::path& folder, const fs::path& store) {
  return is_inside(store, folder) || holds_a_build(folder);
}

class Copier {
 public:
  Copier(fs::path from, fs::path to, fs::path record, fs::path store, std::string needs = "")
      : from_(std::move(from)),
        to_(std::move(to)),
        record_(std::move(record)),
        store_(std::move(store)),
        needs_(std::move(needs)) {
    const auto fields = read_list(record_);
    for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
      before_[fields[at]] = {fields[at + 1], fields[at + 2]};
    }
  }

  Mirrored run() {
    // A copy that was cut short cannot tell its own files from the variant's.
    fs::remove(record_);
    copy_folder({}, false);
    for (const auto& [name, stamps] : before_) {
      // Its folder may have become a link, which leads to the user's files.
      if (std::error_code ignored;
          fs::weakly_canonical((to_ / name).parent_path(), ignored) == (to_ / name).parent_path()) {
        fs::remove(to_ / name, ignored);
      }
    }
    write_list(record_, now_);
    return done_;
  }

 private:
  struct Stamps {
    std::string original;
    std::string copy;
  };

  void copy_folder(const fs::path& below, bool tracked) {
    check_interrupt();
    std::error_code ignored;
    if (!fs::is_directory(fs::symlink_status(to_ / below, ignored))) {
      fs::remove(to_ / below, ignored);
      fs::create_directories(to_ / below);
      before_.erase(below.generic_string());
    }
    if (const auto git =
            fs::exists(from_ / below / ".git") ? Git::try_containing(from_ / below) : std::nullopt) {
      imitate_repository(*git, to_ / below);
      untracked_.merge(untracked_in(*git, false));
      tracked = true;
    }
    for (const auto& entry : fs::directory_iterator(from_ / below, ignored)) {
      const auto name = below / entry.path().filename();
      const bool is_untracked = untracked_.contains(entry.path());
      const bool is_folder = !entry.is_symlink(ignored) && entry.is_directory(ignored);
      // CMakeCache.txt belongs to a build among the sources.
      if (name.filename() == ".git" || name == "CMakeCache.txt" || entry.is_other(ignored) ||
          (is_folder && (entry.path() == store_ || holds_a_build(entry.path())))) {
        continue;
      }
      if (is_untracked && !entry.is_symlink(ignored) && !leads_to_a_build(entry.path(), store_) &&
          is_too_large(name)) {
        done_.left_out.push_back(name);
      } else if (is_folder) {
        copy_folder(name, tracked && !is_untracked);
      } else {
        copy_file(name, tracked && !is_untracked);
      }
    }
  }

  bool is_too_large(const fs::path& name) {
    if (!exceeds(from_ / name, most_copied)) {
      return false;
    }
    const auto inside = before_.lower_bound(name.generic_string() + "/");
    const bool was_copied = before_.contains(name.generic_string()) ||
                            (inside != before_.end() && is_inside(inside->first, name));
    if ((!was_copied && !names_file(needs_, name.filename().generic_string())) ||
        exceeds(from_ / name, most_copied_for_build)) {
      return true;
    }
    if (!was_copied) {
      done_.taken_in.push_back(name);
    }
    return false;
  }

  /// What the variant has made or changed stays, unless git says that it is a source.
  void copy_file(const fs::path& name, bool tracked) {
    const auto known = before_.extract(name.generic_string());
    Stamps stamps = known ? known.mapped() : Stamps();
    if (const auto original = stamp_of(from_ / name); original != stamps.original) {
      const bool is_variants = stamp_of(to_ / name) != stamps.copy;
      if (!is_variants || tracked) {
        replace(from_ / name, to_ / name);
        stamps.copy = stamp_of(to_ / name);
        done_.reset |= is_variants;
      }
      stamps.original = original;
    }
    now_.insert(now_.end(), {name.generic_string(), stamps.original, stamps.copy});
  }

  static void replace(const fs::path& original, const fs::path& copy) {
    remove_tree(copy);
    std::error_code error;
    fs::copy(original, copy, fs::copy_options::copy_symlinks, error);
    if (error && error != std::errc::permission_denied) {
      throw Error(fmt::format("cannot copy {} to {}: {}; check the free space", original.generic_string(),
                              copy.generic_string(), error.message()));
    }
  }

  fs::path from_;
  fs::path to_;
  fs::path record_;
  fs::path store_;
  std::string needs_;  ///< Names what is to be copied although it is large.
  std::set<fs::path> untracked_;
  std::map<std::string, Stamps> before_;  ///< Files of the last copy that have not been met again.
  std::vector<std::string> now_;
  Mirrored done_;
};

}  // namespace

void mirror_siblings(const fs::path& original, const fs::path& copy, const fs::path& store) {
  const std::string code = cmake_code_in(copy);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(original.parent_path(), ignored)) {
    const std::string name = entry.path().filename().generic_string();
    const fs::path own = copy.parent_path() / name;
    if (name == ".git" || own == copy || !contains(code, "/" + name) || !names_file(code, name) ||
        leads_to_a_build(entry.path(), store)) {
      continue;
    }
    if (!entry.is_directory(ignored)) {
      fs::copy_file(entry.path(), own, fs::copy_options::update_existing, ignored);
    } else if (abilities().links && !fs::is_directory(fs::symlink_status(own, ignored)) &&
               exceeds(entry.path(), most_copied)) {
      fs::create_symlink(entry.path(), own, ignored);
    } else {
      Copier(entry.path(), own, copy.parent_path() / ("." + name + ".files"), store).run();
    }
  }
}

Mirrored mirror_sources(const fs::path& original, const fs::path& copy, const fs::path& store,
                        const std::string& complaint) {
  const fs::path record = copy.parent_path().generic_string() + ".files";
  if (!fs::exists(record) || !fs::exists(copy)) {
    fs::remove(record);
    remove_tree(copy.parent_path());
  }
  Mirrored done =
      Copier(original, copy, record, store, complaint.empty() ? "" : cmake_code_in(copy) + complaint).run();
  mirror_siblings(original, copy, store);
  return done;
}

std::vector<fs::path> copy_ignored_folders(const fs::path& original, const fs::path& checkout,
                                           const fs::path& store, const std::string& complaint) {
  const std::string code = cmake_code_in(checkout) + complaint;
  std::vector<fs::path> names;
  for (const fs::path& folder : untracked_in(Git(original), true)) {
    const auto name = folder.lexically_relative(original);
    if (!fs::is_directory(folder) || fs::exists(checkout / name) || leads_to_a_build(folder, store) ||
        !names_file(code, name.filename().generic_string()) || exceeds(folder, most_copied_for_build)) {
      continue;
    }
    fs::create_directories((checkout / name).parent_path());
    fs::copy(folder, checkout / name, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    names.push_back(name);
  }
  return names;
}

}  // namespace tandem
