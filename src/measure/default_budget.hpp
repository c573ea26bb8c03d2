#pragma once

#include <span>

#include "sampling/case.hpp"

namespace tandem {

/// A harness that cannot list tells its selectors only through the cases of its survey.
std::size_t count_selectors(std::span<const Case> cases);

/// The time that a suite gets for its survey and its rounds if the user names none. At least `least` is left
/// for the rounds.
Seconds default_budget(std::size_t selectors, Seconds survey_time, Seconds least);

}  // namespace tandem
