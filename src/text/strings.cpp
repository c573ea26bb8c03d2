#include "text/strings.hpp"
#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>

namespace tandem {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? text.substr(text.size())
                                         : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::optional<std::string_view> text_after(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  return at == std::string_view::npos ? std::nullopt : std::optional(text.substr(at + marker.size()));
}

std::vector<std::string_view> split_fields(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    fields.push_back(trimmed(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  fields.push_back(trimmed(text));
  return fields;
}

std::vector<std::string> split_csv(std::string_view line, char separator) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == separator && !quoted) {
      fields.emplace_back();
    } else if (line[i] != '"' || (quoted && line.substr(i + 1).starts_with('"'))) {
      fields.back() += line[i];
      i += line[i] == '"' ? 1 : 0;
    } else {
      quoted = !quoted;
    }
  }
  for (auto& field : fields) {
    field = std::string(trimmed(field));
  }
  return fields;
}

std::vector<std::string_view> split_blanks(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto start = text.find_first_not_of(" \t"); start != std::string_view::npos;) {
    const auto end = text.find_first_of(" \t", start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(" \t", end);
  }
  return words;
}

std::string lower_case(std::string_view text) {
  return boost::algorithm::to_lower_copy(std::string(text), std::locale::classic());
}

std::string valid_utf8(std::string_view bytes) {
  return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 80;
  text = trimmed(text);
  std::string start = valid_utf8(text.substr(0, longest));
  std::replace_if(
      start.begin(), start.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return text.size() > longest ? start + "..." : start;
}

}  // namespace tandem
