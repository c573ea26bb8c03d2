// Compiled alone: Boost.JSON's headers are slow to compile.
#include "text/json.hpp"

#include <fmt/core.h>

#include <boost/json/value.hpp>

#include "model/error.hpp"

namespace tandem {

struct Json::Document {
  boost::json::value root;
  std::string label;
};

namespace {

/// Searching only when something is wrong keeps reading cheap.
std::optional<std::string> path_between(const boost::json::value& from, const boost::json::value* to) {
  if (&from == to) {
    return "";
  }
  if (const auto* array = from.if_array()) {
    for (std::size_t i = 0; i < array->size(); ++i) {
      if (const auto rest = path_between((*array)[i], to)) {
        return fmt::format("[{}]{}", i, *rest);
      }
    }
  } else if (const auto* object = from.if_object()) {
    for (const auto& member : *object) {
      if (const auto rest = path_between(member.value(), to)) {
        return fmt::format(".{}{}", member.key_c_str(), *rest);
      }
    }
  }
  return std::nullopt;
}

const boost::json::object& object_at(const Json& place) {
  if (!place.is_object()) {
    place.fail("must be an object");
  }
  return place.value().get_object();
}

}  // namespace

Json::Json(std::shared_ptr<const Document> document, const boost::json::value& value)
    : document_(std::move(document)), value_(&value) {}

Json Json::parse(std::string_view text, std::string_view label, std::size_t first_line) {
  auto document = std::make_shared<Document>();
  document->root = parse_json(text, label, first_line);
  document->label = first_line == 1 ? std::string(label) : fmt::format("{}:{}", label, first_line);
  return {document, document->root};
}

bool Json::is_null() const { return value_->is_null(); }
bool Json::is_number() const { return value_->is_number(); }
bool Json::is_string() const { return value_->is_string(); }
bool Json::is_array() const { return value_->is_array(); }
bool Json::is_object() const { return value_->is_object(); }

bool Json::boolean() const {
  if (!value_->is_bool()) {
    fail("must be true or false");
  }
  return value_->get_bool();
}

double Json::number() const {
  if (!is_number()) {
    fail("must be a number");
  }
  return value_->to_number<double>();
}

std::int64_t Json::integer() const {
  if (value_->is_int64()) {
    return value_->get_int64();
  }
  const double real = number();
  if (!(real > -0x1p63 && real < 0x1p63) || static_cast<double>(static_cast<std::int64_t>(real)) != real) {
    fail("must be a whole number");
  }
  return static_cast<std::int64_t>(real);
}

std::string Json::string() const {
  if (!is_string()) {
    fail("must be a string");
  }
  return {value_->get_string().data(), value_->get_string().size()};
}

std::vector<Json> Json::items() const {
  if (!is_array()) {
    fail("must be a list");
  }
  std::vector<Json> all;
  all.reserve(value_->get_array().size());
  for (const auto& item : value_->get_array()) {
    all.push_back({document_, item});
  }
  return all;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  const auto& object = object_at(*this);
  std::vector<std::pair<std::string_view, Json>> all;
  all.reserve(object.size());
  for (const auto& member : object) {
    all.emplace_back(std::string_view(member.key().data(), member.key().size()),
                     Json(document_, member.value()));
  }
  return all;
}

Json Json::at(std::string_view key) const {
  const auto* member = object_at(*this).if_contains(key);
  if (member == nullptr) {
    fail(fmt::format("has no \"{}\"", key));
  }
  return {document_, *member};
}

std::optional<Json> Json::find(std::string_view key) const {
  const auto* member = object_at(*this).if_contains(key);
  return member == nullptr || member->is_null() ? std::nullopt : std::optional(Json(document_, *member));
}

void Json::fail(std::string_view problem) const {
  std::string path = path_between(document_->root, value_).value_or("");
  path.erase(0, path.starts_with('.') ? 1 : 0);
  throw Error(fmt::format("{}: {} {}", document_->label, path.empty() ? "the document" : path, problem));
}

}  // namespace tandem
