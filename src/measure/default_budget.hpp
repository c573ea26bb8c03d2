#pragma once

#include <cstddef>

#include "model/command.hpp"

namespace tandem {

/// The time that a suite gets for its survey and its rounds if the user names none. At least `least` is left
/// for the rounds.
Seconds default_budget(std::size_t selectors, Seconds survey_time, Seconds least);

}  // namespace tandem
