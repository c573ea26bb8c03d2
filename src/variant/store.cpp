#include "variant/store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <sstream>

#include "model/host.hpp"
#include "process/files.hpp"
#include "process/system.hpp"
#include "text/numbers.hpp"
#include "variant/git.hpp"
#include "variant/recipe.hpp"

namespace tandem {
namespace {

constexpr std::size_t kept_per_family = 3;
constexpr std::chrono::days kept_for{30};

fs::path beside(const fs::path& folder, const char* extension) { return folder.generic_string() + extension; }

/// The folders that have a record of use, most recent first.
std::vector<fs::path> by_last_use(const fs::path& parent) {
  std::vector<std::pair<fs::file_time_type, fs::path>> records;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(parent, missing)) {
    if (entry.path().extension() == ".used") {
      records.emplace_back(entry.last_write_time(), fs::path(entry.path()).replace_extension());
    }
  }
  std::sort(records.rbegin(), records.rend());
  std::vector<fs::path> folders;
  folders.reserve(records.size());
  for (const auto& record : records) {
    folders.push_back(record.second);
  }
  return folders;
}

bool expired(const fs::path& folder) {
  return fs::file_time_type::clock::now() - fs::last_write_time(beside(folder, ".used")) > kept_for;
}

/// What `Store::build_folder` wrote.
struct Use {
  std::string family;
  fs::path sources;
};

Use use_of(const fs::path& folder) {
  const auto record = read_bytes(beside(folder, ".used")).value_or("");
  const auto family = record.substr(0, digest("").size());
  return {family, record.substr(family.size())};
}

void discard(const fs::path& folder) {
  // Renamed first, so that an interrupted removal cannot leave something that looks complete.
  std::error_code failed;
  const auto doomed = beside(folder, ".removed");
  remove_tree(doomed, failed);
  fs::rename(folder, doomed, failed);
  remove_tree(doomed, failed);
  if (!failed) {
    for (const char* extension :
         {".copied", ".files", ".history", ".loans", ".lock", ".log", ".owner", ".used"}) {
      fs::remove(beside(folder, extension), failed);
    }
  }
}

}  // namespace

Store::Store(const Project& project)
    : root_(fs::weakly_canonical(project.build_dir /
                                 (project.cache_dir.empty() ? "tandem/variants" : project.cache_dir))) {}

std::shared_ptr<FileLock> Store::use() const {
  return std::make_shared<FileLock>(root_ / "in-use.lock", FileLock::Mode::shared);
}

fs::path Store::sources_folder(const std::string& commit, std::string_view key) const {
  // All these paths are equally long, since a program's time may depend on that.
  auto folder = root_ / "sources" /
                fmt::format("{}-{}", commit.empty() ? "working-copy" : short_hash(commit), digest(key));
  write_atomically(beside(folder, ".used"), "");
  return folder;
}

fs::path Store::build_folder(std::string_view family, std::string_view identity,
                             const fs::path& sources) const {
  auto folder = root_ / "builds" / digest(identity);
  write_atomically(beside(folder, ".used"), digest(family) + sources.generic_string());
  return folder;
}

std::vector<fs::path> Store::build_folders() const { return by_last_use(root_ / "builds"); }

void Store::mark_as_history(std::size_t count) const {
  const auto folders = build_folders();
  for (const fs::path& folder : std::span(folders).first(std::min(count, folders.size()))) {
    if (!fs::exists(beside(folder, ".history"))) {
      const auto bytes = bulk_of(folder).bytes + bulk_of(use_of(folder).sources).bytes;
      write_atomically(beside(folder, ".history"), std::to_string(bytes));
    }
  }
}

void Store::prune(std::uintmax_t history_bytes) const {
  const auto alone = fs::exists(root_) ? FileLock::try_exclusive(root_ / "in-use.lock") : std::nullopt;
  if (!alone) {
    return;
  }
  std::map<std::string, std::size_t> family_sizes;
  std::set<fs::path> needed;
  std::uintmax_t of_histories = 0;
  for (const auto& folder : build_folders()) {
    const Use use = use_of(folder);
    const auto bytes = parse_count(read_bytes(beside(folder, ".history")).value_or(""));
    of_histories += static_cast<std::uintmax_t>(bytes.value_or(0));
    const bool fits = bytes && of_histories <= history_bytes;
    if ((!fits && ++family_sizes[use.family] > kept_per_family) || expired(folder)) {
      discard(folder);
    } else {
      needed.insert(use.sources);
    }
  }
  std::size_t seen = 0;
  for (const auto& folder : by_last_use(root_ / "sources")) {
    if ((++seen > kept_per_family || expired(folder)) && !needed.contains(folder)) {
      discard(folder);
    }
  }
}

FileLock lock_folder(const fs::path& folder) { return FileLock(beside(folder, ".lock")); }

FileLock lock_this_machine(FileLock::Mode mode) {
  // Not under TMPDIR, which differs between the users and CI jobs of one machine.
  return FileLock(environment_variable("TANDEM_LOCK")
                      .value_or((conventions().shared_folder / "tandem.lock").generic_string()),
                  mode);
}

std::vector<std::string> read_list(const fs::path& file) {
  std::istringstream text(read_bytes(file).value_or(""));
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, '\0');) {
    items.push_back(item);
  }
  return items;
}

void write_list(const fs::path& file, const std::vector<std::string>& items) {
  write_atomically(file, [&](std::ostream& out) {
    for (const auto& item : items) {
      out << item << '\0';
    }
  });
}

std::string stamp_of(const fs::path& file) {
  std::error_code missing;
  if (fs::is_symlink(file, missing)) {
    return fs::read_symlink(file, missing).generic_string();
  }
  const auto size = fs::file_size(file, missing);
  return missing ? "" : fmt::format("{} {}", size, modification_stamp(file));
}

std::string digest(std::string_view text) {
  // FNV-1a, folded. std::hash may change with the standard library, and these name folders that CI keeps.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  return fmt::format("{:012x}", (hash ^ (hash >> 48)) & 0xffffffffffff);
}

}  // namespace tandem
