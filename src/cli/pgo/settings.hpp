#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/plan.hpp"
#include "variant/recipe.hpp"

namespace tandem {

struct Trainer {
  const Declaration* benchmark = nullptr;
  std::uint32_t weight = 1;
};

/// A call of tandem_add_pgo, as it applies to one variant.
struct PgoSettings {
  std::string name;
  std::vector<Trainer> trainers;
  std::vector<std::string> trainer_targets;
  std::string device;
  fs::path given_profile;  ///< If set, nothing is trained.
  std::optional<std::uint64_t> cutoff;
  double max_stale = 0;  ///< A fraction.
  fs::path home;         ///< Holds the builds, and how far each phase has come.
  fs::path output_dir;
};

/// Only the declared variant itself writes to OUTPUT_DIR: one derived from it, or rebuilt in another
/// configuration or at another commit, has its own folder. Throws UsageError.
PgoSettings read_pgo_settings(const Plan& plan, const Declaration& declaration, const Recipe& recipe);

}  // namespace tandem
