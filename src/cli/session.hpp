#pragma once

#include <vector>

#include "cli/subcommand.hpp"
#include "model/job.hpp"
#include "report/terminal.hpp"

namespace tandem {

/// --json, --junit, --quiet and --verbose.
std::vector<Option> output_options();

/// Throws UsageError now if a file that the output options name could not be written later.
void check_outputs(const Arguments& arguments);

/// Colour only on a terminal, and never with NO_COLOR.
TerminalStyle terminal_style(const Arguments& arguments);

/// Measures a job wherever it says, with live progress on a terminal, and stamps the results with the time
/// and the machine. Each failing row gets a `tandem compare` command that reproduces it.
Results run_job(const Job& job, const Arguments& arguments);

/// Prints the table, writes the files that the output options name, and returns the exit status.
ExitStatus publish(const Results& results, const Arguments& arguments);

}  // namespace tandem
