#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

/// "unknown <kind> '<given>'; choose from: a, b, c", with the nearest names first.
std::string unknown_choice(std::string_view kind, std::string_view given, std::vector<std::string> known);

/// The name of each item, which `name` is a member or a function for.
template <class Range, class Name>
std::vector<std::string> names_of(const Range& items, Name name) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) {
    names.emplace_back(std::invoke(name, item));
  }
  return names;
}

}  // namespace tandem
