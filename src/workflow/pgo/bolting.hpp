#pragma once

#include <vector>

#include "pgo/bolt.hpp"
#include "workflow/pgo/trainers.hpp"

namespace tandem {

/// Throws UsageError unless BOLT could train this variant. Call it before the long builds.
void require_local_trainers(const Plan& plan, const PgoSettings& settings);

/// Trains and rewrites the programs and shared libraries that the trainers run, unless they are up to date.
/// They are replaced where they lie, so that the build folder installs and packages them as it would any
/// other. Returns all such files that have been built. Throws Error, and then leaves the files as they were
/// linked.
std::vector<BoltedFile> apply_bolt(Workshop& workshop, const Plan& plan, const PgoSettings& settings,
                                   const Bolt& bolt, const Build& build);

}  // namespace tandem
