#pragma once

#include "model/progress.hpp"
#include "report/wording.hpp"

namespace tandem {

/// A line for each standing, and then one like "1 s  0 of 1 decided  about 1 s left  parser". None is wider
/// than `width`, whatever its characters.
Lines describe_progress(const Progress& progress, std::string_view benchmark, std::size_t width);

}  // namespace tandem
