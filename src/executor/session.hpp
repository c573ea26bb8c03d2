#pragma once

#include <set>
#include <span>
#include <string>

#include "executor/connection.hpp"

namespace tandem {

/// A file on the driver's machine, and its name in a device's store, which follows from its content.
struct StoredFile {
  fs::path source;
  std::string key;
  std::uintmax_t size = 0;
};

/// Reads the whole file. Throws Error.
StoredFile to_stored_file(const fs::path& source);

/// Sixteen hexadecimal digits that stand for the bytes. Good against accidents, not against an adversary.
std::string content_name(std::string_view bytes);

/// A connection with its folders open: the device's store, and a scratch folder that goes when it closes.
class DeviceSession : public Connection {
 public:
  /// A session that is given the name of a lost one takes over its scratch folder and ends its program.
  DeviceSession(const DeviceUrl& url, std::string_view purpose, const std::string& scratch_name);

  /// Sends those that the store lacks.
  void send(std::span<const StoredFile> files);

  /// Protects a name in the store when room has to be made.
  void keep(const std::string& name) { kept_.insert(name); }

  /// As `require`, in requests of a modest size. If the disk is full, it drops from the store whatever this
  /// session does not use and tries once more, so each command must be safe to repeat.
  void write_with(std::span<const std::string> commands, std::string_view action);

  fs::path root;
  fs::path scratch;
  std::string machine;       ///< `uname -m`
  std::string node;          ///< `uname -n`
  std::string slurm_job;     ///< Empty outside Slurm.
  std::string library_path;  ///< The device's own LD_LIBRARY_PATH.

 private:
  template <class Attempt>
  void making_room(std::string_view action, const Attempt& attempt);

  std::set<std::string> kept_;
};

}  // namespace tandem
