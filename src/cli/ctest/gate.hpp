#pragma once

#include "cli/subcommand.hpp"
#include "model/plan.hpp"
#include "model/results.hpp"

namespace tandem {

struct GateOutcome {
  Results results;
  bool misconfigured = false;  ///< An error row is about a declaration or a setting, not about the code.
};

/// Builds a benchmark's variants and compares them. Whatever goes wrong becomes an `error` row, and the
/// variants that did build are still compared. Throws only Interrupted.
GateOutcome run_gate(const Plan& plan, const Declaration& benchmark, const std::string& config,
                     const Arguments& arguments);

}  // namespace tandem
