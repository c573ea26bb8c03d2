#pragma once

#include <optional>
#include <string>

#include "workflow/workshop.hpp"

namespace tandem {

/// How a run with one side differs from what was declared.
struct LoneChoice {
  std::optional<std::string> variant;
  std::optional<std::vector<std::string>> launcher;  ///< Replaces the declared one.
  JobSettings settings;

  /// Throws UsageError for a bad one, so that it is refused before anything runs.
  void check(const Plan& plan) const;

  Recipe recipe(const Plan& plan, const std::string& declared_variant) const;
};

/// Builds the benchmark's program as one variant has it. Throws Error.
BuiltJob build_lone_job(Workshop& workshop, const Plan& plan, Benchmark benchmark, const LoneChoice& choice,
                        const std::string& declared_variant = "current");

}  // namespace tandem
