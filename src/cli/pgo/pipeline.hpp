#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/pgo/training.hpp"

namespace tandem {

/// Runs whatever is out of date among the phases up to `last`, and from `optimize` on returns the build. That
/// has `targets`, the trainers and TARGETS. Throws Error unless it is proven to have used the profile.
std::optional<Build> run_pgo(const Plan& plan, const Declaration& declaration, const Recipe& recipe,
                             const std::vector<std::string>& targets, PgoPhase last);

}  // namespace tandem
