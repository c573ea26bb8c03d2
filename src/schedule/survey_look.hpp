#pragma once

#include <span>

#include "schedule/track.hpp"

namespace tandem {

/// Lets the survey's own runs be the brief look of those cases that meet no change and read alike there. That
/// needs enough such cases to show that the survey was too calm to hide a slowdown.
void use_survey_as_look(std::span<Track* const> tracks);

}  // namespace tandem
