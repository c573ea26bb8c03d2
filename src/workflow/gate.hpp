#pragma once

#include <string>
#include <vector>

#include "workflow/workshop.hpp"

namespace tandem {

/// One CTest test of a benchmark.
struct GateRequest {
  std::string benchmark;  ///< Its id.
  std::string config;     ///< One of its CONFIGS, or empty.
  Shard part;             ///< One of its SHARDS.
  /// As TANDEM_SHARD and TANDEM_ACCEPT are written, so that a mistake in them becomes a row like any other.
  std::string ci_shard = "1/1";
  std::string accepted;
  Narrowing narrowing;
  std::string new_commit;    ///< The one that the later variants have been put at, if any.
  bool is_asked_for = true;  ///< Otherwise it merely runs with all other tests, and may skip for want of git.
  /// Otherwise a failure names only the changed functions, unless TANDEM_EXPLAIN is set.
  bool profiles = true;
};

struct GateOutcome {
  Results results;
  std::string place;           ///< Sorts as the tests were declared.
  bool misconfigured = false;  ///< An error row is about a declaration or a setting, not about the code.

  /// What to tell CTest. A test that compared nothing is skipped.
  ExitStatus status() const;
};

/// What the test amounts to until it has ended: an interrupted run. Throws as run_gate does.
GateOutcome pending_outcome(const Plan& plan, const GateRequest& request);

/// Builds a benchmark's variants and compares them. Whatever goes wrong becomes an `error` row, and the
/// variants that did build are still compared. Throws UsageError if the benchmark is not declared.
GateOutcome run_gate(Workshop& workshop, const Plan& plan, const GateRequest& request);

}  // namespace tandem
