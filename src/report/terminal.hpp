#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;  ///< Adds every metric, the schedules, the commands, the seeds and the machine.
  bool quiet = false;    ///< Only the rows that fail the run; a run that passes prints nothing.
  bool shortens = true;  ///< Unless verbose, a long table keeps only the rows that need attention.
  std::string way_to_more = "--verbose";
  std::optional<std::size_t> width;  ///< Unless verbose, a wider table loses the columns that say least.
};

/// One line for each comparison, verdict first and worst first, with its evidence indented below it. Then
/// what was compared, and the outcome in a sentence. Metrics that are not gates appear only when they moved.
void write_terminal(std::ostream& out, const Results& results, const TerminalStyle& style);

/// The table of the rows that have not been printed yet, and the outcome of all unless that has been too.
void write_summary(std::ostream& out, const Results& unprinted, const Results& all,
                   const TerminalStyle& style);

}  // namespace tandem
