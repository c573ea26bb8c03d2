#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Without blanks and line endings at either end.
std::string_view trimmed(std::string_view text);

/// What follows the first occurrence of the marker.
std::optional<std::string_view> text_after(std::string_view text, std::string_view marker);

/// The fields between separators, trimmed, empty ones included.
std::vector<std::string_view> split_fields(std::string_view text, char separator);

/// As split_fields, where a field in double quotes may hold the separator, and "" for a quote.
std::vector<std::string> split_csv(std::string_view line, char separator);

/// The runs of characters between spaces and tabs.
std::vector<std::string_view> split_blanks(std::string_view text);

/// ASCII letters only.
std::string lower_case(std::string_view text);

/// With U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(std::string_view bytes);

/// The start of some input, short and printable enough to quote in a message.
std::string excerpt(std::string_view text);

}  // namespace tandem
