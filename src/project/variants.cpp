#include "project/variants.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "text/choices.hpp"

namespace tandem {
namespace {

const Variant& find_variant(const Plan& plan, const std::string& name) {
  std::vector<std::string> known = {"baseline", "current"};
  for (const Variant& variant : plan.variants) {
    if (variant.changes.name == name) {
      return variant;
    }
    known.push_back(variant.changes.name);
  }
  throw UsageError(unknown_choice("variant", name, known));
}

struct Ancestry {
  bool from_baseline = false;
  std::vector<const Variant*> variants;  ///< The one that the others derive FROM comes first.
};

Ancestry trace_variant(const Plan& plan, std::string name) {
  Ancestry ancestry;
  while (name != "current" && name != "baseline") {
    const Variant* variant = &find_variant(plan, name);
    if (variant->fault) {
      throw UsageError(*variant->fault);
    }
    if (std::ranges::count(ancestry.variants, variant) > 0) {
      throw UsageError(fmt::format("variant {} derives FROM itself; derive it from another", name));
    }
    ancestry.variants.insert(ancestry.variants.begin(), variant);
    name = variant->from;
  }
  ancestry.from_baseline = name == "baseline";
  return ancestry;
}

}  // namespace

Recipe variant_recipe(const Plan& plan, const std::string& variant, const std::string& config) {
  const auto ancestry = trace_variant(plan, variant);
  Recipe recipe{.name = variant, .at_baseline = ancestry.from_baseline};
  for (const Variant* step : ancestry.variants) {
    recipe.extend(step->changes);
  }
  recipe.extend({.build_type = config});
  return recipe;
}

const Pgo* pgo_of(const Plan& plan, const std::string& variant) {
  for (const Variant* step : trace_variant(plan, variant).variants) {
    if (step->pgo) {
      return &*step->pgo;
    }
  }
  return nullptr;
}

}  // namespace tandem
