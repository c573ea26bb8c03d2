#pragma once

#include "model/inspection.hpp"
#include "variant/build.hpp"

// For systems that do not show which files a program opens.
namespace tandem {

/// Whether the build's program could meet a difference from the user's that lies outside its own code.
bool may_differ_unseen(const Build& build);

/// Keeps the side from counting as identical to the first if that is in doubt, and says what to check.
void allow_for_unseen_files(const Build& first, std::size_t side, Inspection& found);

}  // namespace tandem
