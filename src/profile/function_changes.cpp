#include "profile/function_changes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace tandem {
namespace {

/// Of all instructions. Below it lie the dynamic loader's reaction to a longer path, and the like.
constexpr double least_share_moved = 0.0005;

bool is_library_header(const std::string& file) {
  return (file.starts_with("/usr/") && !file.starts_with("/usr/src/")) ||
         file.find("/include/c++/") != std::string::npos;
}

SourceLine hottest_line(const FunctionCost& cost) {
  const auto rank = [](const auto& entry) {
    const auto& [place, instructions] = entry;
    const bool known = !place.file.empty() && place.line > 0 && instructions > 0;
    return std::pair(known ? (is_library_header(place.file) ? 1 : 2) : 0, instructions);
  };
  const auto hottest = std::ranges::max_element(cost.lines, {}, rank);
  if (hottest == cost.lines.end() || hottest->first.file.empty()) {
    return {};
  }
  return {fs::path(hottest->first.file).lexically_normal().generic_string(), hottest->first.line};
}

std::optional<double> instructions_in(const Costs& costs, const std::string& function) {
  const auto found = costs.functions.find(function);
  return found == costs.functions.end() ? std::nullopt : std::optional(found->second.instructions);
}

}  // namespace

double instructions_moved(const FunctionChange& change) {
  return change.new_instructions.value_or(0) - change.old_instructions.value_or(0);
}

FunctionChange counts_of(const std::string& function, const Costs& old_costs, const Costs& new_costs) {
  const auto& functions = (new_costs.functions.contains(function) ? new_costs : old_costs).functions;
  const auto cost = functions.find(function);
  SourceLine place = cost == functions.end() ? SourceLine() : hottest_line(cost->second);
  return {function, std::move(place.file), place.line, instructions_in(old_costs, function),
          instructions_in(new_costs, function)};
}

std::vector<FunctionChange> function_changes(const Costs& old_costs, const Costs& new_costs) {
  const double least = least_share_moved * std::max(old_costs.instructions(), new_costs.instructions());
  std::vector<FunctionChange> changes;
  const auto consider = [&](const std::string& function) {
    if (auto change = counts_of(function, old_costs, new_costs);
        std::abs(instructions_moved(change)) > least) {
      changes.push_back(std::move(change));
    }
  };
  for (const auto& [function, cost] : new_costs.functions) {
    consider(function);
  }
  for (const auto& [function, cost] : old_costs.functions) {
    if (!new_costs.functions.contains(function)) {
      consider(function);
    }
  }
  std::ranges::stable_sort(changes, std::greater{},
                           [](const FunctionChange& change) { return std::abs(instructions_moved(change)); });
  return changes;
}

}  // namespace tandem
