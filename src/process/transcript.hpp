#pragma once

#include <string>

#include "process/files.hpp"

namespace tandem {

/// Keeps one output stream of a child, in bounded memory.
class Transcript {
 public:
  /// The stream's pipe holds this much, so that a program need not wait for its reader.
  static constexpr std::size_t pipe_bytes = 1 << 20;

  /// An empty `log` keeps only the tail. Throws Error.
  Transcript(const fs::path& log, bool append);

  /// Adds the bytes to the log and to the end of `tail`. Throws Error if the log cannot be written.
  void add(std::string_view bytes, std::string& tail);

  bool flooded() const { return logged_ > max_log_bytes; }

 private:
  fs::path path_;
  Descriptor log_;
  std::int64_t logged_ = 0;
};

}  // namespace tandem
