#pragma once

#include <vector>

#include "model/results.hpp"
#include "profile/costs.hpp"

namespace tandem {

/// The functions whose instructions differ, the largest move first. Moves too small to matter beside the
/// whole are left out. Each is placed at its hottest line, in the project's own sources if it has one there.
std::vector<FunctionChange> function_changes(const Costs& old_costs, const Costs& new_costs);

/// The function's counts and place, whether or not it has moved.
FunctionChange counts_of(const std::string& function, const Costs& old_costs, const Costs& new_costs);

/// New less old instructions; a side without the function counts as zero.
double instructions_moved(const FunctionChange& change);

}  // namespace tandem
