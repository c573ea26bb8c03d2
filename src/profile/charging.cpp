#include "profile/charging.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "text/function_names.hpp"

namespace tandem {
namespace {

/// Library functions can call each other in circles, in which a cost only fades.
constexpr int longest_chain = 200;
constexpr double negligible_instructions = 1e-6;

template <std::size_t count>
bool starts_with_any(std::string_view text, const std::array<const char*, count>& starts) {
  return std::ranges::any_of(starts, [&](const char* start) { return text.starts_with(start); });
}

bool is_library_function(const std::string& name, const FunctionCost& cost) {
  return starts_with_any(cost.object, std::array{"/lib/", "/lib64/", "/usr/lib", "/usr/local/lib"}) ||
         is_standard_function(name);
}

/// The library functions that the project's functions call, directly or not.
std::set<std::string> called_by_project(const Costs& costs, const std::set<std::string>& library) {
  std::set<std::string> called;
  for (bool grew = true; grew;) {
    grew = false;
    for (const std::string& name : library) {
      if (std::ranges::any_of(costs.functions.at(name).callers, [&](const auto& caller) {
            return costs.functions.contains(caller.first) &&
                   (!library.contains(caller.first) || called.contains(caller.first));
          })) {
        grew |= called.insert(name).second;
      }
    }
  }
  return called;
}

}  // namespace

bool is_standard_function(std::string_view signature) {
  return starts_with_any(bare_name(signature), std::array{"std::", "__gnu_cxx::", "__cxxabiv1::"});
}

Costs charge_to_callers(Costs costs) {
  std::set<std::string> library;
  for (const auto& [name, cost] : costs.functions) {
    if (is_library_function(name, cost)) {
      library.insert(name);
    }
  }
  const std::set<std::string> charged = called_by_project(costs, library);
  std::map<std::string, double> owed;
  for (const std::string& name : charged) {
    owed[name] = costs.functions[name].instructions;
  }
  for (int step = 0; step < longest_chain && !owed.empty(); ++step) {
    for (const auto& [name, amount] : std::exchange(owed, {})) {
      auto callers = costs.functions[name].callers;
      std::erase_if(callers, [&, &callee = name](const auto& caller) {
        return caller.first == callee || !costs.functions.contains(caller.first);
      });
      double total = 0;
      for (const auto& [caller, cost] : callers) {
        total += cost;
      }
      for (const auto& [caller, cost] : callers) {
        if (const double share = amount * cost / total; !charged.contains(caller)) {
          costs.functions[caller].instructions += share;
        } else if (share > negligible_instructions) {
          owed[caller] += share;
        }
      }
    }
  }
  std::erase_if(costs.functions, [&](const auto& entry) { return charged.contains(entry.first); });
  return costs;
}

}  // namespace tandem
