#pragma once

#include <map>

#include "model/job.hpp"
#include "process/files.hpp"

namespace tandem {

/// Temporary copies of a side's program and libraries, with their symbols and without debug information.
/// Valgrind before 3.20 gives up on the DWARF 5 that Clang writes, and cannot be told to skip it.
class StrippedCopies {
 public:
  /// Throws Error if objcopy is missing or fails.
  explicit StrippedCopies(const Side& side);

  /// Copies one more file. Returns false if it is not ELF or has been copied already. Throws likewise.
  bool add(const fs::path& file);

  /// Makes the command run the copies.
  void redirect(Command& command) const;

 private:
  TemporaryDirectory folder_;
  std::map<fs::path, fs::path> copies_;  ///< By the original's canonical path.
};

}  // namespace tandem
