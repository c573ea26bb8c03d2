#pragma once

#include "profile/costs.hpp"

namespace tandem {

/// Whether the function is one of the C++ library's templates, or belongs to its runtime.
bool is_standard_function(std::string_view signature);

/// Moves what the system's libraries and the standard templates cost to the project's functions that called
/// them. A library function with several callers is shared by what each one's calls cost. What no function of
/// the project called stays where it is.
Costs charge_to_callers(Costs costs);

}  // namespace tandem
