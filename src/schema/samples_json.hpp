#pragma once

#include <iosfwd>

#include "model/observation.hpp"

namespace tandem {

/// What `tandem read` prints: each metric of each case, and then the cases that failed or were skipped.
void write_samples_json(std::ostream& out, const Observation& observation);

}  // namespace tandem
