#pragma once

#include <string>
#include <vector>

#include "project/plan.hpp"

namespace tandem {

/// A call of tandem_add_pgo, as it applies to one variant. It points into the plan.
struct PgoSettings {
  std::string name;  ///< The variant's, which may derive from the declared one.
  const Pgo& declared;
  std::vector<const Benchmark*> trainers;  ///< One for each of `declared.trainers`.
  std::vector<std::string> trainer_targets;
  fs::path home;  ///< Holds the builds, and how far each phase has come.
  fs::path output_dir;
};

/// Only the declared variant itself writes to OUTPUT_DIR: one derived from it, or rebuilt in another
/// configuration or at another commit, has its own folder. Throws UsageError.
PgoSettings pgo_settings(const Plan& plan, const Pgo& pgo, const Recipe& recipe);

}  // namespace tandem
