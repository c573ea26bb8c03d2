#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "harness/log_prefix.hpp"
#include "text/json.hpp"
#include "text/lines.hpp"

namespace tandem {

/// Picks one kind of JSON document out of a log, which may hold chatter, line prefixes and other JSON.
/// Only the document is kept in memory, up to `max_document_bytes`.
class JsonFinder {
 public:
  struct Kind {
    char opener = '{';
    std::string_view key;  ///< With its quotes. Documents that lack it are chatter.
    /// Corrects a line from a writer known to get JSON wrong.
    std::string (*repair)(std::string_view line) = nullptr;
  };

  JsonFinder(const LineReader& lines, Kind kind, std::function<void(const Json&)> on_document)
      : lines_(lines), kind_(kind), on_document_(std::move(on_document)) {}

  /// Takes the reader's latest line, and returns whether it was JSON. Throws Error for a broken document.
  bool take(std::string_view line);

  /// Call at the end of the file. Throws Error if a document is still open.
  void finish();

 private:
  std::size_t find_opening(std::string_view text) const;
  std::string_view append(std::string_view text);
  bool can_continue_with(std::string_view text) const;
  void close();

  const LineReader& lines_;
  Kind kind_;
  std::function<void(const Json&)> on_document_;
  LogPrefix prefix_;
  std::string text_;
  std::string repaired_;
  std::size_t first_line_ = 0;
  std::size_t depth_ = 0;
  char last_mark_ = 0;
  bool has_key_ = false;
};

/// Corrects a line such as `"time": 1,25e+03,`, from a program that has set a locale.
std::string repair_localised_number(std::string_view line);

}  // namespace tandem
