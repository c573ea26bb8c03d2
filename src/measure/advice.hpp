#pragma once

#include "measure/rows.hpp"

namespace tandem {

/// One sentence on what would settle the gates that these rows leave undecided; empty if there are none.
std::string advise_on_undecided(const Measured& measured, std::span<const Comparison> rows);

}  // namespace tandem
