#pragma once

#include <span>

#include "sampling/case.hpp"

namespace tandem {

/// The time that these cases get if the user names none, with the time that their survey took. At least
/// `least` is left for rounds.
Seconds default_budget(std::span<const Case> cases, Seconds startup, Seconds survey_time, Seconds least);

}  // namespace tandem
