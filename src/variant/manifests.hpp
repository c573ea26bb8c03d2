#pragma once

#include "variant/build.hpp"

namespace tandem {

/// Whether it is a package manager's list of dependencies.
bool is_manifest(const fs::path& file);

/// Adds to what is uncompared each changed list of dependencies that the variant's build did not install
/// for itself.
void report_manifests(Build& build);

}  // namespace tandem
