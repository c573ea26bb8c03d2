#pragma once

#include "variant/build.hpp"

namespace tandem {

/// Adds to what is uncompared each changed list of dependencies that the variant's build did not install
/// for itself.
void report_manifests(Build& build);

}  // namespace tandem
