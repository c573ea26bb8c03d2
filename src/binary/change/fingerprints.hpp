#pragma once

#include "binary/change/anatomy.hpp"

namespace tandem {

/// What tells one piece from another, wherever it lies and wherever those lie that it refers to.
struct Fingerprint {
  std::uint64_t key = 0;  ///< The same for a piece and its counterpart in another version of the file.
  std::uint64_t content = 0;
};

/// One for each piece. A literal's key is its content.
std::vector<Fingerprint> fingerprints_of(const Anatomy& anatomy);

}  // namespace tandem
