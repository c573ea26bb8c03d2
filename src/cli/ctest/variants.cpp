#include <fmt/core.h>

#include <algorithm>

#include "cli/ctest/project.hpp"
#include "schema/plan.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

struct RegisteredKind {
  std::string kind;
  VariantKind::Builder build;
  VariantKind::Reporter report;
};

std::vector<RegisteredKind>& variant_kinds() {
  static std::vector<RegisteredKind> kinds;
  return kinds;
}

const Declaration& find_variant(const Plan& plan, const std::string& name) {
  std::vector<std::string> kinds = {"variant"};
  for (const auto& registered : variant_kinds()) {
    kinds.push_back(registered.kind);
  }
  std::vector<std::string> known = {"baseline", "current"};
  for (const auto& kind : kinds) {
    for (const auto* declaration : plan.of_kind(kind)) {
      if (declaration->name == name) {
        return *declaration;
      }
      known.push_back(declaration->name);
    }
  }
  throw UsageError(unknown_choice("variant", name, known));
}

struct Ancestry {
  bool from_baseline = false;
  std::vector<const Declaration*> declarations;  ///< The one that the others derive FROM comes first.
};

Ancestry trace_variant(const Plan& plan, const std::string& variant) {
  Ancestry ancestry;
  auto name = variant;
  while (name != "current" && name != "baseline") {
    const auto* declaration = &find_variant(plan, name);
    if (std::ranges::count(ancestry.declarations, declaration) > 0) {
      throw UsageError(fmt::format("variant {} derives FROM itself; derive it from another", name));
    }
    ancestry.declarations.insert(ancestry.declarations.begin(), declaration);
    name = declaration->value("FROM").value_or("current");
  }
  ancestry.from_baseline = name == "baseline";
  return ancestry;
}

/// The declaration that another part of the driver builds, if the variant is or derives from one.
std::pair<const Declaration*, const RegisteredKind*> special_origin(const Plan& plan,
                                                                    const std::string& variant) {
  for (const auto* declaration : trace_variant(plan, variant).declarations) {
    const auto kind = std::ranges::find(variant_kinds(), declaration->kind, &RegisteredKind::kind);
    if (kind != variant_kinds().end()) {
      return {declaration, &*kind};
    }
  }
  return {};
}

}  // namespace

VariantKind::VariantKind(const char* kind, Builder build, Reporter report) noexcept {
  variant_kinds().push_back({kind, build, report});
}

std::vector<Option> plan_options() {
  return {
      {"--build-dir", "DIR", "The project's build folder (default: the current folder)", "-B"},
      {"--config", "CONFIG", "The configuration of a multi-configuration build (default: Release)", "-C"}};
}

Plan open_plan(const Arguments& arguments) {
  return load_plan(arguments.value("--build-dir").value_or("."), arguments.value("--config").value_or(""));
}

Recipe variant_recipe(const Plan& plan, const std::string& variant) {
  const auto ancestry = trace_variant(plan, variant);
  Recipe recipe{.name = variant, .at_baseline = ancestry.from_baseline};
  for (const auto* declaration : ancestry.declarations) {
    apply_variant_keywords(*declaration, recipe);
  }
  return recipe;
}

Build build_declared(const Plan& plan, const Recipe& recipe, const std::vector<std::string>& targets) {
  const auto [declaration, kind] = special_origin(plan, recipe.name);
  return kind != nullptr ? kind->build(plan, *declaration, recipe, targets)
                         : build_variant(plan, recipe, targets);
}

void report_variant(const Plan& plan, const std::string& variant, const Build& build, Results& results) {
  const auto* kind = special_origin(plan, variant).second;
  if (kind != nullptr && kind->report != nullptr) {
    kind->report(plan, build, results);
  }
}

}  // namespace tandem
