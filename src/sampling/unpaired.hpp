#pragma once

#include "sampling/judge.hpp"
#include "stats/welch.hpp"

namespace tandem {

/// Compares the means of two separate runs with Welch's t. One value on a side gives no verdict. Only a gate
/// spends the rule's false-alarm rate.
Judgement judge_unpaired(const Summary& before, const Summary& after, const Rule& rule, bool gated);

}  // namespace tandem
