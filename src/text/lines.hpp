#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/command.hpp"

namespace tandem {

/// The readers take this path for standard input, also on a system that has no such file.
inline constexpr const char* standard_input = "/dev/stdin";

inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20;
inline constexpr std::size_t max_document_bytes = std::size_t{64} << 20;

class TextFile;

/// Reads a file or pipe line by line in constant memory. A BOM is dropped and selects UTF-16 or UTF-8; lines
/// end at LF, CRLF or CR; terminal escape codes are removed. Other bytes pass through: see `valid_utf8`.
/// Throws Error for an unreadable file, and for one past `max_bytes` or with a line past `max_line_bytes`.
class LineReader {
 public:
  /// Messages call the file `label`, or by its path if that is empty.
  explicit LineReader(const fs::path& path, const std::string& label = {},
                      std::int64_t max_bytes = max_log_bytes);
  ~LineReader();

  /// The next line without its ending, valid until the next call. Absent at the end of the file.
  std::optional<std::string_view> next();

  /// Of the line last returned, from 1.
  std::size_t line_number() const { return line_number_; }

  /// False if the line last returned had no ending, as when a file is cut short.
  bool line_complete() const { return line_complete_; }

  const std::string& label() const;

  /// Throws Error: "<label>:<line>: <message>".
  [[noreturn]] void fail(std::string_view message) const;

 private:
  bool refill();
  std::size_t find_line_end(std::size_t from);

  std::unique_ptr<TextFile> file_;
  std::string buffer_;
  std::string without_escapes_;
  std::size_t start_ = 0;
  std::size_t next_feed_ = 0;  ///< No LF lies between `start_` and here.
  std::size_t line_number_ = 0;
  bool after_return_ = false;
  bool seen_feed_ = false;
  bool line_complete_ = true;
};

/// A whole file as UTF-8 without its BOM, and otherwise unchanged. Throws Error as LineReader does.
std::string read_text(const fs::path& path, const std::string& label = {},
                      std::size_t max_bytes = max_document_bytes);

}  // namespace tandem
