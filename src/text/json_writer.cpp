#include "text/json_writer.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ostream>

#include "text/strings.hpp"

namespace tandem {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ << ": ";
  after_key_ = true;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : valid_utf8(text)) {
    if (letter == '"' || letter == '\\') {
      quoted += {'\\', letter};
    } else if (letter == '\n') {
      quoted += "\\n";
    } else if (static_cast<unsigned char>(letter) < 0x20 || (letter == '<' && layout_.inside_html)) {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      quoted += letter;
    }
  }
  token(quoted + '"');
}

void JsonWriter::value(double number) { token(std::isfinite(number) ? fmt::format("{}", number) : "null"); }

void JsonWriter::open(char bracket) {
  token({&bracket, 1});
  ++depth_;
  empty_ = true;
}

void JsonWriter::close(char bracket) {
  if (!empty_ && depth_ <= layout_.spread_depth) {
    break_line(depth_ - 1);
  }
  out_ << bracket;
  empty_ = false;
  if (--depth_ == 0) {
    out_ << '\n';
  }
}

void JsonWriter::token(std::string_view text) {
  if (!after_key_ && depth_ > 0) {
    if (depth_ <= layout_.spread_depth) {
      out_ << (empty_ ? "" : ",");
      break_line(depth_);
    } else if (!empty_) {
      out_ << ", ";
    }
  }
  out_ << text;
  empty_ = false;
  after_key_ = false;
}

void JsonWriter::break_line(std::size_t indent) { out_ << '\n' << std::string(2 * indent, ' '); }

}  // namespace tandem
