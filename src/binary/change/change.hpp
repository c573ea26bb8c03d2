#pragma once

#include <span>

#include "model/change.hpp"

namespace tandem {

/// Compares two sides' programs and libraries, each with the one at the same place, function by function and
/// with the data that they use. What it cannot read or explain is `Change::unaccounted`.
Change find_change(std::span<const fs::path> old_files, std::span<const fs::path> new_files);

}  // namespace tandem
