#include "text/escape.hpp"

#include <fmt/core.h>

#include <boost/nowide/utf/utf.hpp>

#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::string_view cut_mark = "...";

struct Character {
  char32_t code = 0;
  std::string_view bytes;
};

/// Removes the first character from valid UTF-8 that is not empty.
Character take_character(std::string_view& text) {
  namespace utf = boost::nowide::utf;
  const char* end = text.data();
  const auto code = utf::utf_traits<char>::decode(end, text.data() + text.size());
  const auto bytes = text.substr(0, static_cast<std::size_t>(end - text.data()));
  text.remove_prefix(bytes.size());
  return {code, bytes};
}

void append_visibly(std::string& text, const Character& character) {
  const auto code = static_cast<unsigned>(character.code);
  if (code < 0x20 || (code >= 0x7F && code <= 0x9F)) {
    text += fmt::format("\\x{:02x}", code);
  } else if (code == 0xFFFE || code == 0xFFFF) {
    text += fmt::format("\\u{:04x}", code);
  } else {
    text += character.bytes;
  }
}

/// The length of the colour or erase code that starts the text, or 0.
std::size_t colour_code_length(std::string_view text) {
  if (!text.starts_with("\x1b[")) {
    return 0;
  }
  const auto last = text.find_first_not_of("0123456789;:", 2);
  return last != std::string_view::npos && (text[last] == 'm' || text[last] == 'K') ? last + 1 : 0;
}

std::string with_entities(std::string_view bytes, std::string_view special) {
  std::string text;
  for (const char letter : printable(bytes)) {
    if (letter == '&') {
      text += "&amp;";
    } else if (letter == '<') {
      text += "&lt;";
    } else if (letter == '>') {
      text += "&gt;";
    } else if (special.find(letter) != std::string_view::npos) {
      text += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      text += letter;
    }
  }
  return text;
}

bool continues_character(char byte) { return boost::nowide::utf::utf_traits<char>::is_trail(byte); }

}  // namespace

std::string printable(std::string_view bytes) {
  const auto valid = valid_utf8(bytes);
  bytes = valid;
  std::string text;
  while (!bytes.empty()) {
    if (const auto length = colour_code_length(bytes); length > 0) {
      bytes.remove_prefix(length);
      continue;
    }
    const auto character = take_character(bytes);
    if (character.code == '\r') {
      text += bytes.starts_with('\n') ? "" : "\n";
    } else if (character.code == '\n' || character.code == '\t') {
      text += character.bytes;
    } else {
      append_visibly(text, character);
    }
  }
  return text;
}

std::string printable_line(std::string_view bytes) {
  const auto valid = valid_utf8(bytes);
  bytes = valid;
  std::string text;
  while (!bytes.empty()) {
    append_visibly(text, take_character(bytes));
  }
  return text;
}

std::string escape_markup(std::string_view bytes) { return with_entities(bytes, ""); }

std::string escape_attribute(std::string_view bytes) { return with_entities(bytes, "\"'\n\t"); }

std::string keep_start(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) {
    return std::string(text);
  }
  auto end = most_bytes - cut_mark.size();
  while (end > 0 && continues_character(text[end])) {
    --end;
  }
  return std::string(text.substr(0, end)).append(cut_mark);
}

std::string keep_end(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) {
    return std::string(text);
  }
  auto start = text.size() - (most_bytes - cut_mark.size());
  while (start < text.size() && continues_character(text[start])) {
    ++start;
  }
  return std::string(cut_mark).append(text.substr(start));
}

}  // namespace tandem
