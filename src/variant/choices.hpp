#pragma once

#include "variant/settings.hpp"

namespace tandem {

/// What a variant takes from the user's cache: what the user chose, and not what the working tree's own code
/// computed, which is part of the change. Adds to the build's notes, and to what it leaves uncompared.
CMakeCache user_choices(const Project& project, Build& build);

}  // namespace tandem
