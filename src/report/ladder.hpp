#pragma once

#include "model/ladder.hpp"
#include "report/wording.hpp"

namespace tandem {

/// A ladder as a table of printable text.
struct LadderTable {
  std::string title;
  Lines headings;
  std::vector<Lines> rows;  ///< One for each step.
  std::string advice;       ///< Which step to ship, and why.
};

LadderTable tabulate(const Ladder& ladder);

/// The table with aligned columns.
Lines draw_in_text(const LadderTable& table);

}  // namespace tandem
