#include "variant/mirror.hpp"

#include <fmt/core.h>
#include <map>
#include <sstream>

#include "model/error.hpp"
#include "process/files.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"
#include "variant/checkout.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

/// A larger file is taken to be data, and is linked.
constexpr std::uintmax_t largest_copy = std::uintmax_t{16} << 20;

/// Changes whenever the file does; empty if there is none.
std::string stamp_of(const fs::path& file) {
  std::error_code missing;
  if (fs::is_symlink(file, missing)) {
    return fs::read_symlink(file, missing);
  }
  const auto size = fs::file_size(file, missing);
  return missing ? ""
                 : fmt::format("{} {}", size, fs::last_write_time(file, missing).time_since_epoch().count());
}

class Copier {
 public:
  Copier(fs::path from, fs::path to, fs::path record, fs::path store)
      : from_(std::move(from)), to_(std::move(to)), record_(std::move(record)), store_(std::move(store)) {
    const auto bytes = read_bytes(record_).value_or("");
    std::istringstream fields(bytes);
    std::string name;
    for (Stamps stamps; std::getline(fields, name, '\0') && std::getline(fields, stamps.original, '\0') &&
                        std::getline(fields, stamps.copy, '\0');) {
      before_[name] = stamps;
    }
  }

  /// Returns Mirror::reset.
  bool run() {
    // A copy that was cut short cannot tell its own files from the variant's.
    fs::remove(record_);
    copy_folder({});
    for (const auto& [name, stamps] : before_) {
      std::error_code ignored;
      fs::remove(to_ / name, ignored);
    }
    write_atomically(record_, now_);
    return reset_;
  }

 private:
  struct Stamps {
    std::string original;
    std::string copy;
  };

  void copy_folder(const fs::path& below) {
    check_interrupt();
    std::error_code ignored;
    if (!fs::is_directory(fs::symlink_status(to_ / below, ignored))) {
      fs::remove(to_ / below, ignored);
      fs::create_directories(to_ / below);
      before_.erase(below);
    }
    for (const auto& entry : fs::directory_iterator(from_ / below, ignored)) {
      const auto name = below / entry.path().filename();
      if (name.filename() == ".git") {
        imitate_repository(Git(from_ / below), to_ / below);
      } else if (name == "CMakeCache.txt") {
        continue;  // of a build among the sources
      } else if (entry.is_symlink(ignored) || entry.is_regular_file(ignored)) {
        copy_file(name);
      } else if (entry.is_directory(ignored) && entry.path() != store_ && !holds_a_build(entry.path())) {
        copy_folder(name);
      }
    }
  }

  /// What the variant has made or changed stays, unless git says that it is a source.
  void copy_file(const fs::path& name) {
    const auto known = before_.extract(name);
    Stamps stamps = known ? known.mapped() : Stamps();
    if (const auto original = stamp_of(from_ / name); original != stamps.original) {
      const bool is_variants = stamp_of(to_ / name) != stamps.copy;
      if (!is_variants || is_tracked(from_ / name)) {
        replace(from_ / name, to_ / name);
        stamps.copy = stamp_of(to_ / name);
        reset_ |= is_variants;
      }
      stamps.original = original;
    }
    now_ += name.string() + '\0' + stamps.original + '\0' + stamps.copy + '\0';
  }

  static bool is_tracked(const fs::path& file) {
    return find_program("git") &&
           Git(file.parent_path()).ask({"ls-files", "--error-unmatch", "--", file.filename()});
  }

  static void replace(const fs::path& original, const fs::path& copy) {
    fs::remove_all(copy);
    std::error_code error;
    if (fs::is_symlink(original)) {
      fs::copy_symlink(original, copy);
    } else if (fs::file_size(original, error) > largest_copy) {
      fs::create_symlink(original, copy);
    } else if (!fs::copy_file(original, copy, error) && error != std::errc::permission_denied) {
      throw Error(fmt::format("cannot copy {} to {}: {}; check the free space", original.string(),
                              copy.string(), error.message()));
    }
  }

  fs::path from_;
  fs::path to_;
  fs::path record_;
  fs::path store_;
  std::map<std::string, Stamps> before_;  ///< Files of the last copy that have not been met again.
  std::string now_;
  bool reset_ = false;
};

}  // namespace

void link_siblings(const fs::path& original, const fs::path& copy, const fs::path& store) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(original.parent_path(), ignored)) {
    if (entry.path().filename() != ".git" && !is_inside(store, entry.path())) {
      fs::create_symlink(entry.path(), copy.parent_path() / entry.path().filename(), ignored);
    }
  }
}

Mirror mirror_sources(const fs::path& source_dir, const fs::path& folder, const fs::path& store) {
  const fs::path from = fs::canonical(source_dir);
  const auto git = Git::try_containing(from);
  const fs::path top = git ? git->folder() : from;
  const fs::path to = folder / from.lexically_relative(top.parent_path());
  const fs::path record = folder.string() + ".files";
  if (!fs::exists(record) || !fs::exists(to)) {
    fs::remove(record);
    fs::remove_all(folder);
  }
  const bool reset = Copier(from, to, record, store).run();
  for (fs::path original = from, copy = to; copy != folder;
       original = original.parent_path(), copy = copy.parent_path()) {
    link_siblings(original, copy, store);
    if (original == top && original != from) {
      imitate_repository(Git(top), copy);
    }
  }
  return {to, reset};
}

}  // namespace tandem
