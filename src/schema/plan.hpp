#pragma once

#include <string>

#include "model/plan.hpp"

namespace tandem {

/// Reads what the CMake modules wrote under <build_dir>/tandem/plan. `config` matters only to a
/// multi-configuration build, where it defaults to Release. Throws UsageError, saying what to do, if the
/// folder has no plan or one from another version.
Plan load_plan(const fs::path& build_dir, const std::string& config = "");

}  // namespace tandem
