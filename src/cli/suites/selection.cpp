#include "cli/suites/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/ctest/project.hpp"
#include "cli/suites/member.hpp"
#include "text/choices.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

using Declarations = std::vector<const Declaration*>;

bool is_or_starts(const std::string& operand, const std::string& name) {
  return name == operand || name.starts_with(operand + ".");
}

/// A group or a full id hides namesakes inside other groups.
Declarations named_by(const std::string& operand, const Declarations& candidates) {
  Declarations exact;
  Declarations inside_groups;
  for (const auto* candidate : candidates) {
    if (candidate->value("GROUP") == operand || is_or_starts(operand, candidate->id())) {
      exact.push_back(candidate);
    } else if (is_or_starts(operand, candidate->name)) {
      inside_groups.push_back(candidate);
    }
  }
  return exact.empty() ? inside_groups : exact;
}

/// Names are offered the way the operand was written: with their group, or without.
std::vector<std::string> choices_like(const std::string& operand, const Declarations& benchmarks) {
  std::set<std::string> choices{"all"};
  for (const auto* benchmark : benchmarks) {
    const auto group = benchmark->value("GROUP");
    const std::string qualifier = group && contains(operand, ":") ? *group + ":" : "";
    const std::string& name = benchmark->name;
    choices.insert({group.value_or(name), qualifier + name});
    for (auto dot = name.find('.', 1); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      choices.insert(qualifier + name.substr(0, dot));
    }
  }
  return {choices.begin(), choices.end()};
}

Declarations select_by(const std::string& operand, const Plan& plan, bool with_opt_in) {
  Declarations benchmarks = plan.of_kind("benchmark");
  if (operand == "all") {
    std::erase_if(benchmarks, [&](const auto* one) { return one->has("OPT_IN") && !with_opt_in; });
    return benchmarks;
  }
  if (auto named = named_by(operand, benchmarks); !named.empty()) {
    return named;
  }
  for (const auto* member : named_by(operand, plan.of_kind(suite_member_kind))) {
    if (const auto why = member->value("OFF")) {
      throw UsageError(fmt::format("{} is off in tandem_add_suite: {}", member->id(), *why));
    }
  }
  throw UsageError(unknown_choice("benchmark or group", operand, choices_like(operand, benchmarks)));
}

}  // namespace

std::vector<Option> selection_options() {
  auto options = plan_options();
  options.push_back({"--opt-in", "", "Let all include the opt-in benchmarks"});
  return options;
}

Declarations select_benchmarks(const Plan& plan, const Arguments& arguments) {
  const auto operands = arguments.operands.empty() ? std::vector<std::string>{"all"} : arguments.operands;
  Declarations selected;
  for (const auto& operand : operands) {
    for (const auto* benchmark : select_by(operand, plan, arguments.has("--opt-in"))) {
      if (std::ranges::count(selected, benchmark) == 0) {
        selected.push_back(benchmark);
      }
    }
  }
  return selected;
}

}  // namespace tandem
