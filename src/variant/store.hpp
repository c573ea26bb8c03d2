#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/project.hpp"
#include "process/file_lock.hpp"

namespace tandem {

/// The cache of checkouts and builds: TANDEM_CACHE_DIR, or <build>/tandem/variants.
class Store {
 public:
  explicit Store(const Project& project);

  /// Nothing is pruned while anyone holds the result.
  std::shared_ptr<FileLock> use() const;

  // Each marks the folder as just used, and does not create it.

  /// A build may write to its sources, so each variant has its own. `key` tells the variants apart.
  fs::path sources_folder(const std::string& commit, std::string_view key) const;

  /// `family` describes what the builds that replace each other over time have in common, and `identity`
  /// everything that this one depends on.
  fs::path build_folder(std::string_view family, std::string_view identity, const fs::path& sources) const;

  /// The most recently used first.
  std::vector<fs::path> build_folders() const;

  /// Marks the builds that were used last as steps of a history, which is often measured again.
  void mark_as_history(std::size_t count) const;

  /// Keeps the last three builds of each family and the last of histories that fit in `history_bytes`, for
  /// thirty days after their last use, and their sources. Does nothing while the store is in use.
  void prune(std::uintmax_t history_bytes = std::uintmax_t{2} << 30) const;

  const fs::path& root() const { return root_; }

 private:
  fs::path root_;
};

/// Hold it while changing the folder.
FileLock lock_folder(const fs::path& folder);

/// Builds share it and a timing has it alone, so no driver on this machine disturbs another's measurement.
FileLock lock_this_machine(FileLock::Mode mode);

/// A list of any texts without a zero byte. A missing file is an empty list.
std::vector<std::string> read_list(const fs::path& file);
void write_list(const fs::path& file, const std::vector<std::string>& items);

/// Changes whenever the file does; empty if there is none.
std::string stamp_of(const fs::path& file);

/// Twelve hexadecimal digits that depend on nothing but the text.
std::string digest(std::string_view text);

}  // namespace tandem
