#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pgo/bolt.hpp"
#include "pgo/toolchain.hpp"
#include "variant/build.hpp"
#include "workflow/pgo/settings.hpp"

namespace tandem {

/// The build trees of a PGO variant. Everything passed in must outlive it.
class PhaseBuilds {
 public:
  /// Throws UsageError if the variant's compiler cannot do PGO, or BOLT is wanted and missing.
  PhaseBuilds(const Project& project, const PgoSettings& settings, const Recipe& recipe);

  const Toolchain& toolchain() const { return *toolchain_; }

  /// Absent unless BOLT is to rewrite the optimised build.
  const std::optional<Bolt>& bolt() const { return bolt_; }

  Build instrumented(const std::vector<std::string>& targets) const;

  /// Recompiles everything if the profile is not the one that the tree was last built with.
  Build optimized(const fs::path& profile, const ProfileContents& contents,
                  const std::vector<std::string>& targets) const;

  /// The ordinary build over again, with the evidence of what tandem_use_profile does for it.
  Build witnessed(const std::vector<std::string>& targets) const;

 private:
  struct Tree {
    std::string name;
    PgoFlags flags;
    std::vector<std::string> launcher;
    bool has_own_profile = true;
    bool is_for_bolt = false;
  };

  std::vector<std::string> launcher(const std::string& tree, std::vector<std::string> options) const;
  Build build(const Tree& tree, const std::vector<std::string>& targets) const;

  const Project& project_;
  const PgoSettings& settings_;
  const Recipe& recipe_;
  Compiler compiler_;
  std::unique_ptr<Toolchain> toolchain_;
  std::optional<Bolt> bolt_;
};

}  // namespace tandem
