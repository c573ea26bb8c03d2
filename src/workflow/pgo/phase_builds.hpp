#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pgo/toolchain.hpp"
#include "variant/build.hpp"
#include "workflow/pgo/settings.hpp"

namespace tandem {

/// The two build trees of a PGO variant. Everything passed in must outlive it.
class PhaseBuilds {
 public:
  /// Throws UsageError if the variant's compiler cannot do PGO.
  PhaseBuilds(const Project& project, const PgoSettings& settings, const Recipe& recipe);

  const Toolchain& toolchain() const { return *toolchain_; }

  Build instrumented(const std::vector<std::string>& targets) const;

  /// Recompiles everything if the profile is not the one that the tree was last built with.
  Build optimized(const fs::path& profile, const ProfileContents& contents,
                  const std::vector<std::string>& targets) const;

 private:
  Build build(const std::string& phase, const PgoFlags& flags, const std::vector<std::string>& launcher,
              const std::vector<std::string>& targets) const;

  const Project& project_;
  const PgoSettings& settings_;
  const Recipe& recipe_;
  Compiler compiler_;
  std::unique_ptr<Toolchain> toolchain_;
};

}  // namespace tandem
