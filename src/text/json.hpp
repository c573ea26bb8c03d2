#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace boost::json {
class value;
}

namespace tandem {

inline constexpr std::size_t max_json_depth = 64;

/// Parses one document; include <boost/json/value.hpp> to use the result, or use Json instead.
/// Doubles are exact, bare NaN and Infinity are numbers, strings come out as valid UTF-8, and a key that an
/// object repeats becomes "<key> #2". Throws Error: "<label>:<line>:<column>: ...", where the text's first
/// line is `first_line`.
boost::json::value parse_json(std::string_view text, std::string_view label, std::size_t first_line = 1);

/// Writes one document and a newline. Its members, and theirs, each start a line. Doubles read back exactly,
/// infinities and NaN become null, and invalid UTF-8 is repaired.
void write_json(std::ostream& out, const boost::json::value& document);

/// A place in a parsed document, which it keeps alive. Asking for what is not there throws Error with the
/// path to the place: "results.json: comparisons[2].rounds must be a number".
class Json {
 public:
  /// As `parse_json`.
  static Json parse(std::string_view text, std::string_view label, std::size_t first_line = 1);

  bool is_null() const;
  bool is_number() const;
  bool is_string() const;
  bool is_array() const;
  bool is_object() const;

  bool boolean() const;
  double number() const;  ///< May be NaN or infinite.
  std::int64_t integer() const;
  std::string string() const;
  std::vector<Json> items() const;
  std::vector<std::pair<std::string_view, Json>> members() const;  ///< In the document's order.

  Json at(std::string_view key) const;
  /// Absent if the key is missing or null.
  std::optional<Json> find(std::string_view key) const;

  const boost::json::value& value() const { return *value_; }

  /// Throws Error: "<label>: <path> <problem>".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  struct Document;
  Json(std::shared_ptr<const Document> document, const boost::json::value& value);

  std::shared_ptr<const Document> document_;
  const boost::json::value* value_;
};

}  // namespace tandem
