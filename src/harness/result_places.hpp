#pragma once

#include <limits>

#include "harness/harness.hpp"

namespace tandem {

inline constexpr std::size_t unknown_place = std::numeric_limits<std::size_t>::max();

/// For each case, the offset of a byte of the output that was written only after the case had run. The cases
/// must be those that the harness parsed from this output.
std::vector<std::size_t> result_places(const Harness& harness, std::string_view output,
                                       const Observation& cases);

}  // namespace tandem
