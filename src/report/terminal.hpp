#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;  ///< Adds every metric, the schedules, the commands, the seeds and the machine.
  bool quiet = false;    ///< Only the rows that fail the run; a run that passes prints nothing.
};

/// One line for each comparison, verdict first and worst first, with its evidence indented below it. Then
/// what was compared, and the outcome in a sentence. Metrics that are not gates appear only when they moved.
void write_terminal(std::ostream& out, const Results& results, const TerminalStyle& style);

}  // namespace tandem
