#pragma once

#include "variant/settings.hpp"

namespace tandem {

/// What a variant takes from the user's cache: what the user chose, and not what the working tree's own code
/// computed, which is part of the change. Adds to the build's notes, and to what it leaves uncompared.
CMakeCache user_choices(const Project& project, Build& build);

/// Once the variant is configured: reports the entries for which it may have lacked the user's choice,
/// because the working tree has overwritten that.
void report_lost_choices(const Project& project, const CMakeCache& choices, Build& build);

}  // namespace tandem
