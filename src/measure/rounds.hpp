#pragma once

#include "measure/instrument.hpp"

namespace tandem {

/// Takes the timed rounds of every case, with these instruments riding along, and gives each subject its
/// judged series, also if it throws.
void sample_timed(Bench& bench, std::span<Instrument* const> riders);

}  // namespace tandem
