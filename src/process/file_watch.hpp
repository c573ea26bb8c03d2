#pragma once

#include <map>
#include <set>
#include <span>

#include "process/files.hpp"

namespace tandem {

/// Notices which files in some folders are opened, run or loaded, by any process. The programs are not
/// touched, so it serves static ones and their children too.
class FileWatch {
 public:
  /// Folders below these are not included.
  explicit FileWatch(std::span<const fs::path> folders);

  struct Seen {
    std::set<fs::path> opened;
    std::set<fs::path> written;
    bool complete = true;  ///< False if the system could not watch every folder, or lost events.
  };

  /// What has happened since the last call.
  Seen take();

 private:
  Descriptor events_;
  std::map<int, fs::path> folders_;
  bool complete_ = true;
};

}  // namespace tandem
