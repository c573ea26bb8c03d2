#pragma once

#include "variant/settings.hpp"

namespace tandem {

/// Presets are part of a commit. If the change touches the one that the user's cache follows, this puts the
/// values of the build's commit among the choices.
void follow_changed_presets(const Project& project, CMakeCache& choices, Build& build);

}  // namespace tandem
