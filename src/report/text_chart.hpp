#pragma once

#include "report/charts.hpp"
#include "report/wording.hpp"

namespace tandem {

/// The title, and then a bar for each point.
Lines draw_in_text(const Chart& chart);

}  // namespace tandem
