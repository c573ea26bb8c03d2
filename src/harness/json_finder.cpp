#include "harness/json_finder.hpp"

#include <fmt/core.h>

#include <utility>

#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {

std::string repair_localised_number(std::string_view line) {
  const auto colon = line.rfind("\": ");
  if (colon == std::string_view::npos) {
    return std::string(line);
  }
  const auto key = line.substr(0, colon + 3);
  auto value = trimmed(line.substr(key.size()));
  const bool more = value.ends_with(',');
  value.remove_suffix(more ? 1 : 0);
  const bool localised = contains(value, ",") || value.find('.') != value.rfind('.');
  const Comma comma = key.ends_with("\"iterations\": ") ? Comma::thousands : Comma::unknown;
  const auto number = localised ? parse_number(value, comma) : std::nullopt;
  return number ? fmt::format("{}{}{}", key, *number, more ? "," : "") : std::string(line);
}

std::size_t JsonFinder::find_opening(std::string_view text) const {
  const char follower = kind_.opener == '{' ? '"' : '{';
  for (auto at = text.find(kind_.opener); at != std::string_view::npos;
       at = text.find(kind_.opener, at + 1)) {
    const auto next = text.find_first_not_of(" \t", at + 1);
    const auto run = text.substr(at, max_json_depth + 1);
    const bool too_deep =
        run.size() > max_json_depth && run.find_first_not_of(kind_.opener) == std::string_view::npos;
    if (next == std::string_view::npos || text[next] == follower || too_deep) {
      return at;
    }
  }
  return std::string_view::npos;
}

bool JsonFinder::can_continue_with(std::string_view text) const {
  text = trimmed(text);
  if (text.empty()) {
    return true;
  }
  const std::string_view allowed = last_mark_ == '{' ? "\"}"
                                   : contains("[,:", std::string_view(&last_mark_, 1))
                                       ? "\"{[]-0123456789tfnNI"
                                       : ",:]}";
  return allowed.find(text[0]) != std::string_view::npos;
}

/// Returns what is left of the text once the document has ended.
std::string_view JsonFinder::append(std::string_view text) {
  const char* const bytes = text.data();
  const std::size_t size = text.size();
  std::size_t end = 0;
  for (bool in_string = false; end < size && (end == 0 || depth_ > 0); ++end) {
    const char c = bytes[end];
    if (in_string) {
      in_string = c != '"';
      end += c == '\\' && end + 1 < size ? 1 : 0;
    } else if (c != ' ' && c != '\t') {
      in_string = c == '"';
      depth_ += c == '{' || c == '[' ? 1 : 0;
      depth_ -= c == '}' || c == ']' ? 1 : 0;
      last_mark_ = c;
    }
  }
  const auto part = text.substr(0, end);
  has_key_ = has_key_ || contains(part, kind_.key);
  text_.append(part).push_back('\n');
  if (text_.size() > max_document_bytes) {
    lines_.fail(fmt::format("the JSON that starts on line {} is larger than the limit of {} MiB", first_line_,
                            max_document_bytes >> 20));
  }
  if (depth_ == 0 || depth_ > max_json_depth) {
    close();
  }
  return text.substr(end);
}

void JsonFinder::close() {
  const bool too_deep = std::exchange(depth_, 0) > max_json_depth;
  if (std::exchange(has_key_, false) || too_deep) {
    on_document_(Json::parse(text_, lines_.label(), first_line_));
  }
  text_.clear();
}

bool JsonFinder::take(std::string_view line) {
  bool taken = false;
  if (depth_ > 0) {
    auto text = prefix_.strip(line);
    if (kind_.repair != nullptr) {
      text = repaired_ = kind_.repair(text);
    }
    if (can_continue_with(text)) {
      line = append(text);
      taken = true;
    } else {
      // Chatter that only looked like JSON is dropped; in a real document, parsing reports this line.
      text_ += text;
      close();
    }
  }
  for (auto at = find_opening(line); at != std::string_view::npos; at = find_opening(line)) {
    if (!taken) {
      prefix_ = LogPrefix(line.substr(0, at));
    }
    first_line_ = lines_.line_number();
    line = append(line.substr(at));
    taken = true;
  }
  return taken;
}

void JsonFinder::finish() {
  if (depth_ > 0) {
    lines_.fail(
        fmt::format("the JSON that starts on line {} never ends; the output is truncated", first_line_));
  }
}

}  // namespace tandem
