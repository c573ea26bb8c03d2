#pragma once

#include <string>

#include "project/plan.hpp"

namespace tandem {

/// The recipe of `current`, `baseline` or a declared variant. `config`, one of a benchmark's CONFIGS,
/// replaces its build type unless it is empty. Throws UsageError listing the choices.
Recipe variant_recipe(const Plan& plan, const std::string& variant, const std::string& config = "");

/// The call of tandem_add_pgo that the variant is or derives from; null if there is none.
const Pgo* pgo_of(const Plan& plan, const std::string& variant);

}  // namespace tandem
