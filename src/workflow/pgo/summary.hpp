#pragma once

#include <string>

#include "pgo/proof.hpp"
#include "pgo/toolchain.hpp"
#include "variant/build.hpp"
#include "workflow/pgo/settings.hpp"

namespace tandem {

/// A profile that has passed its checks.
struct CheckedProfile {
  fs::path path;
  ProfileContents contents;
  bool fresh = false;  ///< See ProofContext.
  std::string cure;    ///< What the user should do if it turns out not to fit.
};

/// What the compiler did with the profile in this build.
Proof prove_build(const CheckedProfile& profile, const Build& build);

/// Throws Error if the profile was applied to nothing, or is more stale than the settings allow.
void require_proven(const Proof& proof, const PgoSettings& settings, const CheckedProfile& profile);

/// Writes the proof and the hot blocks of an optimised build to the output folder, unless they are up to
/// date. Throws as require_proven does.
void summarize_pgo(const PgoSettings& settings, const CheckedProfile& profile, const Build& build,
                   const std::vector<BoltedFile>& bolted);

/// What `summarize_pgo` last found for this build, for results and for a terminal.
PgoSummary saved_pgo_summary(const Build& build);
std::string saved_pgo_text(const Build& build);

}  // namespace tandem
