#pragma once

#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

/// Streams one JSON document, and ends it with a newline. Doubles read back exactly, infinities and NaN
/// become null, and invalid UTF-8 is repaired.
///
///     JsonWriter json(out);
///     json.object([&] {
///       json.field("name", name);
///       json.key("rows").array(rows, [&](const Row& row) { json.value(row.time); });
///     });
class JsonWriter {
 public:
  struct Layout {
    /// Containers this deep or less have one member on each line; the outermost has depth 1.
    std::size_t spread_depth = 2;
    /// Escapes '<', so that the document can stand inside an HTML script element.
    bool inside_html = false;
  };

  explicit JsonWriter(std::ostream& out) : out_(out) {}
  JsonWriter(std::ostream& out, Layout layout) : out_(out), layout_(layout) {}

  template <std::invocable WriteFields>
  void object(const WriteFields& write_fields) {
    open('{');
    write_fields();
    close('}');
  }

  template <std::invocable WriteValues>
  void array(const WriteValues& write_values) {
    open('[');
    write_values();
    close(']');
  }

  template <typename Range, typename WriteItem>
  void array(const Range& items, const WriteItem& write_item) {
    array([&] {
      for (const auto& item : items) {
        write_item(item);
      }
    });
  }

  /// An array with one object for each item.
  template <typename Range, typename WriteFields>
  void objects(const Range& items, const WriteFields& write_fields) {
    array(items, [&](const auto& item) { object([&] { write_fields(item); }); });
  }

  /// Inside an object, names the next value.
  JsonWriter& key(std::string_view name);

  template <typename Value>
  void field(std::string_view name, const Value& content) {
    key(name).value(content);
  }

  void null() { token("null"); }
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(double number);
  void value(bool truth) { token(truth ? "true" : "false"); }

  template <std::integral Integer>
  void value(Integer number) {
    token(std::to_string(number));
  }

  template <typename Value>
  void value(const std::optional<Value>& content) {
    if (content) {
      value(*content);
    } else {
      null();
    }
  }

  template <typename Value>
  void value(const std::vector<Value>& items) {
    array(items, [&](const Value& item) { value(item); });
  }

 private:
  void open(char bracket);
  void close(char bracket);
  void token(std::string_view text);
  void break_line(std::size_t indent);

  std::ostream& out_;
  Layout layout_;
  std::size_t depth_ = 0;
  bool empty_ = true;  ///< The innermost open container has no member yet.
  bool after_key_ = false;
};

}  // namespace tandem
