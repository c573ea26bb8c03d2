#pragma once

#include "measure/instrument.hpp"

namespace tandem {

/// Takes the timed rounds of every case, with these instruments riding along, and gives each subject its
/// judged series, also if it throws.
void sample_timed(Bench& bench, std::span<Instrument* const> riders);

/// Likewise for rounds of one instrument's own, in turns and one selector a launch. Only the samples that its
/// `after` adds count. It takes at most `share` of the remaining budget.
void sample_pass(Bench& bench, Instrument& instrument, double share = 0.4);

}  // namespace tandem
