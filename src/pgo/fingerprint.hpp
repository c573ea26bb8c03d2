#pragma once

#include <string>
#include <string_view>

#include "model/command.hpp"

namespace tandem {

/// Sums up the inputs of a step, to tell whether it has to run again. Paths may be files or folders, or be
/// missing.
class Fingerprint {
 public:
  Fingerprint& text(std::string_view bytes);

  /// Changes whenever a file is written.
  Fingerprint& times(const fs::path& path);

  /// Changes when the bytes do, wherever the path is. A file too large to read at every build goes by its
  /// time.
  Fingerprint& content(const fs::path& path);

  std::string digest() const { return std::to_string(hash_); }

 private:
  std::size_t hash_ = 0;
};

}  // namespace tandem
