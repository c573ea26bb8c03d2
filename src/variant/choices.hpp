#pragma once

#include "variant/settings.hpp"

namespace tandem {

/// What a variant takes from the user's cache: what the user chose, and not what the working tree's own code
/// computed, which is part of the change. Adds to the build's notes, and to what it leaves uncompared.
CMakeCache user_choices(const Project& project, Build& build);

/// Once the variant is configured: reports the entries for which it may have lacked the user's choice,
/// because the working tree has overwritten that.
void report_lost_choices(const Project& project, const CMakeCache& choices, Build& build);

/// What the choices name among the user's sources, and the variant has no copy of.
std::set<fs::path> untracked_inputs(const Project& project, const CMakeCache& choices, const Build& build);

}  // namespace tandem
