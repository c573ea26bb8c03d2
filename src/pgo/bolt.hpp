#pragma once

#include <string>
#include <vector>

#include "model/results.hpp"
#include "pgo/toolchain.hpp"

namespace tandem {

/// Runs llvm-bolt. Errors say what is wrong with the program, and the caller, who knows it, adds its name.
class Bolt {
 public:
  /// `compiler_id` is CMake's. Throws UsageError, saying what to install, if there is no llvm-bolt.
  explicit Bolt(std::string compiler_id);

  const fs::path& program() const { return program_; }

  /// For the build that it will rewrite.
  PgoFlags flags() const;

  /// Each process that runs `output`, once that is at `place`, writes `<counts>.<its id>.fdata` at exit.
  void instrument(const fs::path& linked, const fs::path& output, const fs::path& place,
                  const fs::path& counts) const;

  /// The output can be stripped. The result lacks the file's name. Throws Error for a profile that is
  /// damaged, empty or stale.
  BoltedFile optimize(const fs::path& linked, const fs::path& output, const fs::path& profile) const;

 private:
  struct Rewrite;
  Rewrite rewrite(const fs::path& linked, const fs::path& output, std::vector<std::string> options) const;

  std::string compiler_id_;
  fs::path program_;
  int version_ = 0;
};

/// A link command without the options that strip its output, which BOLT could not read.
std::vector<std::string> without_stripping(const std::vector<std::string>& command);

}  // namespace tandem
