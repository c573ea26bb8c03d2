#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflow/pgo/training.hpp"

namespace tandem {

/// Runs whatever is out of date, and returns the optimised build. That has `targets`, the trainers and
/// TARGETS. Throws BuildError unless it is proven to have used the profile.
Build build_pgo_variant(Workshop& workshop, const Plan& plan, const Pgo& pgo, const Recipe& recipe,
                        const std::vector<std::string>& targets);

/// One of the build targets of tandem_add_pgo.
struct PgoRequest {
  std::string name;
  PgoPhase last = PgoPhase::bolt;
};

/// Throws UsageError for an unknown name.
PgoPhase parse_pgo_phase(const std::string& name);

/// Runs the phases up to the last, and says what they made. Throws Error.
void run_pgo(Workshop& workshop, const Plan& plan, const PgoRequest& request);

}  // namespace tandem
