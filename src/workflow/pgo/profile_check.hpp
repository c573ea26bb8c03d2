#pragma once

#include <string>

#include "workflow/workshop.hpp"

namespace tandem {

/// The test of a call of tandem_use_profile: says how much of its profile has gone stale. It is skipped if
/// this build is not meant for the profile. Throws Error if the profile is broken, applies to nothing, or is
/// more stale than allowed.
ExitStatus check_used_profile(Workshop& workshop, const Plan& plan, const std::string& name);

}  // namespace tandem
