// Compiled alone: this file holds all of Boost.JSON.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>
#include <charconv>

#include "model/error.hpp"
#include "text/json.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

namespace json = boost::json;
using ErrorCode = boost::system::error_code;

bool starts_value(std::string_view text, std::size_t at) {
  at -= at > 0 && text[at - 1] == '-' ? 1 : 0;
  return at == 0 || contains(":,[ \t\r\n", text.substr(at - 1, 1));
}

/// The length of the word at `at`, if it is one of these.
std::size_t non_finite_length(std::string_view text, std::size_t at) {
  static constexpr std::array<std::string_view, 4> words{"NaN", "nan", "Infinity", "inf"};
  const auto start = text.substr(at, 9);
  const auto word = start.substr(0, start.find_first_of(",]} \t\r\n"));
  return std::find(words.begin(), words.end(), word) == words.end() ? 0 : word.size();
}

/// Strict JSON of the same length as what benchmark libraries write: zeros stand in for NaN and Infinity, and
/// spaces for control bytes in strings.
std::string masked(std::string_view text) {
  std::string copy(text);
  char* const bytes = copy.data();
  const std::size_t size = copy.size();
  bool in_string = false;
  for (std::size_t i = 0; i < size; ++i) {
    const char c = bytes[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string && c == '\\') {
      ++i;
    } else if (in_string) {
      bytes[i] = static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    } else if ((c == 'N' || c == 'n' || c == 'I' || c == 'i') && starts_value(text, i)) {
      if (const auto length = non_finite_length(text, i)) {
        std::fill_n(bytes + i, length, '0');
        bytes[i + 1] = '.';
      }
    }
  }
  return copy;
}

/// Builds the value, reading each double again from the unmasked text: Boost's own reading is inexact.
class ValueBuilder {
 public:
  static constexpr std::size_t max_object_size = json::object::max_size();
  static constexpr std::size_t max_array_size = json::array::max_size();
  static constexpr std::size_t max_key_size = json::string::max_size();
  static constexpr std::size_t max_string_size = json::string::max_size();

  ValueBuilder(const char* original, const char* parsed) : original_(original), parsed_(parsed) {}

  json::value release() { return std::move(root_); }

  bool on_object_begin(ErrorCode&) { return open(json::object_kind); }
  bool on_array_begin(ErrorCode&) { return open(json::array_kind); }
  bool on_object_end(std::size_t, ErrorCode&) { return close(); }
  bool on_array_end(std::size_t, ErrorCode&) { return close(); }

  bool on_key_part(json::string_view part, std::size_t, ErrorCode&) { return gather(part); }
  bool on_string_part(json::string_view part, std::size_t, ErrorCode&) { return gather(part); }
  bool on_key(json::string_view part, std::size_t, ErrorCode&) {
    key_ = finish_string(part);
    return true;
  }
  bool on_string(json::string_view part, std::size_t, ErrorCode&) {
    return store(json::string_view(finish_string(part)));
  }

  bool on_int64(std::int64_t number, json::string_view, ErrorCode&) { return store(number); }
  bool on_uint64(std::uint64_t number, json::string_view, ErrorCode&) { return store(number); }
  bool on_double(double number, json::string_view text, ErrorCode&) {
    // Out of range, this leaves Boost's zero or infinity in place.
    const char* begin = original_ + (text.data() - parsed_);
    std::from_chars(begin, begin + text.size(), number);
    return store(number);
  }
  bool on_bool(bool truth, ErrorCode&) { return store(truth); }
  bool on_null(ErrorCode&) { return store(nullptr); }

  static bool on_document_begin(ErrorCode&) { return true; }
  static bool on_document_end(ErrorCode&) { return true; }
  static bool on_number_part(json::string_view, ErrorCode&) { return true; }
  static bool on_comment_part(json::string_view, ErrorCode&) { return true; }
  static bool on_comment(json::string_view, ErrorCode&) { return true; }

 private:
  json::value& next_slot() {
    if (open_.empty()) {
      return root_;
    }
    if (auto* array = open_.back()->if_array()) {
      return array->emplace_back(nullptr);
    }
    auto& object = open_.back()->get_object();
    const auto [member, is_new] = object.emplace(key_, nullptr);
    return is_new ? member->value() : object[key_ + " #2"];
  }

  template <typename Scalar>
  bool store(Scalar scalar) {
    next_slot() = scalar;
    return true;
  }

  template <typename Kind>
  bool open(Kind kind) {
    open_.push_back(&(next_slot() = json::value(kind)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  bool gather(json::string_view part) {
    parts_.append(part.data(), part.size());
    return true;
  }

  std::string finish_string(json::string_view last_part) {
    gather(last_part);
    std::string whole = valid_utf8(parts_);
    parts_.clear();
    return whole;
  }

  const char* original_;
  const char* parsed_;
  json::value root_;
  std::vector<json::value*> open_;
  std::string key_;
  std::string parts_;
};

std::string describe_json_error(const ErrorCode& error, std::string_view text, std::size_t offset) {
  if (trimmed(text).empty()) {
    return "expected JSON, but there is nothing";
  }
  if (error == json::error::incomplete) {
    return "the JSON stops in the middle; the file is truncated";
  }
  if (error == json::error::too_deep) {
    return fmt::format("the JSON is nested deeper than the limit of {} levels", max_json_depth);
  }
  const auto rest = text.substr(offset);
  return fmt::format("invalid JSON ({}) at '{}'", error.message(), excerpt(rest.substr(0, rest.find('\n'))));
}

}  // namespace

json::value parse_json(std::string_view text, std::string_view label, std::size_t first_line) {
  json::parse_options options;
  options.max_depth = max_json_depth;
  options.allow_invalid_utf8 = true;
  const std::string strict = masked(text);
  json::basic_parser<ValueBuilder> parser(options, text.data(), strict.data());
  ErrorCode error;
  std::size_t offset = parser.write_some(false, strict.data(), strict.size(), error);
  if (!error && offset == strict.size()) {
    return parser.handler().release();
  }
  if (!error) {
    error = json::error::extra_data;
  }
  offset = std::min(offset, text.size());
  const auto before = text.substr(0, offset);
  const auto line = first_line + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
  const auto column = offset - (before.rfind('\n') + 1) + 1;
  throw Error(fmt::format("{}:{}:{}: {}", label, line, column, describe_json_error(error, text, offset)));
}

}  // namespace tandem
