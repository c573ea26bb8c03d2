#pragma once

#include <span>
#include <string>
#include <vector>

#include "pgo/evidence.hpp"

namespace tandem {

/// How much of a build used its profile. Functions are listed as "name (file)", and all lists are sorted.
struct Proof {
  int functions_applied = 0;
  int files_applied = 0;
  std::vector<std::string> stale_functions;
  std::vector<std::string> untrained_functions;  ///< Without the standard library's.
  std::vector<std::string> untrained_files;      ///< In which no function has counts, and none is stale.
  int copies_met = 0;  ///< Functions that are applied or stale, once for each object that holds them.

  /// Of the functions that the profile knows.
  double stale_share() const {
    const auto stale = static_cast<double>(stale_functions.size());
    return stale > 0 ? stale / (stale + functions_applied) : 0;
  }
};

struct ProofContext {
  std::vector<std::string> never_ran;  ///< See ProfileContents.
  /// The profile was made from this very code, so a function that it does not fit only shares a name with
  /// one that was trained, as the `main` of another program does.
  bool fresh = false;
  std::vector<fs::path> roots;  ///< Files are named relative to the first of these that holds them.
};

/// A function that several objects hold counts once, and as applied if it is in any.
Proof prove(std::span<const Evidence> evidence, const ProofContext& context);

/// The counts, then at most `most` entries of each list, one a line.
std::string describe_proof(const Proof& proof, std::size_t most);

}  // namespace tandem
