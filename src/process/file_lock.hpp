#pragma once

#include <memory>
#include <optional>

#include "process/files.hpp"

namespace tandem {

/// An advisory lock between processes, released on destruction or death.
class FileLock {
 public:
  enum class Mode { exclusive, shared };

  /// Says who holds the lock while it waits. Throws Error after TANDEM_LOCK_TIMEOUT, or soon if the holder is
  /// stopped, and Interrupted. A driver that was started by the holder goes ahead.
  explicit FileLock(const fs::path& path, Mode mode = Mode::exclusive);

  /// Absent if someone else holds the lock.
  static std::optional<FileLock> try_exclusive(const fs::path& path);

 private:
  explicit FileLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
  std::shared_ptr<const std::string> held_;  ///< For as long as it lives, `tell_of_locks` names this lock.
};

/// Adds a variable by which a driver that is started with this environment knows the locks of this one.
void tell_of_locks(Environment& environment);

}  // namespace tandem
