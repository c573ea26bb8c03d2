// Compiled alone: Boost.JSON's headers are slow to compile.
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cmath>
#include <ostream>
#include <utility>

#include "text/json.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

namespace json = boost::json;

/// Boost.JSON passes invalid UTF-8 and NaN through, which no reader accepts, and writes 100 as 1E2.
json::value well_formed(const json::value& value) {
  if (const auto* text = value.if_string()) {
    return json::string(valid_utf8({text->data(), text->size()}));
  }
  if (const auto* number = value.if_double()) {
    if (!std::isfinite(*number)) {
      return nullptr;
    }
    const bool whole = std::abs(*number) < 0x1p53 && std::trunc(*number) == *number;
    return whole ? json::value(static_cast<std::int64_t>(*number)) : value;
  }
  if (const auto* items = value.if_array()) {
    json::array fixed;
    for (const auto& item : *items) {
      fixed.push_back(well_formed(item));
    }
    return fixed;
  }
  if (const auto* members = value.if_object()) {
    json::object fixed;
    for (const auto& member : *members) {
      fixed[valid_utf8({member.key().data(), member.key().size()})] = well_formed(member.value());
    }
    return fixed;
  }
  return value;
}

/// The serializer writes no white space, and a file of one line is hard to search or compare.
void write_spread(std::ostream& out, const json::value& value, const std::string& indent, int levels) {
  const char* separator = "\n";
  const auto next_line = [&]() -> std::ostream& {
    return out << std::exchange(separator, ",\n") << indent << "  ";
  };
  if (const auto* members = value.if_object(); levels > 0 && members != nullptr && !members->empty()) {
    out << '{';
    for (const auto& member : *members) {
      next_line() << json::serialize(well_formed(json::string(member.key()))) << ": ";
      write_spread(out, member.value(), indent + "  ", levels - 1);
    }
    out << '\n' << indent << '}';
  } else if (const auto* items = value.if_array(); levels > 0 && items != nullptr && !items->empty()) {
    out << '[';
    for (const auto& item : *items) {
      write_spread(next_line(), item, indent, 0);
    }
    out << '\n' << indent << ']';
  } else {
    out << json::serialize(well_formed(value));
  }
}

}  // namespace

void write_json(std::ostream& out, const json::value& document) {
  write_spread(out, document, "", 2);
  out << '\n';
}

}  // namespace tandem
