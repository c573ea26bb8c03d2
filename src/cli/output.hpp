#pragma once

#include <memory>

#include "cli/subcommand.hpp"
#include "report/terminal.hpp"
#include "workflow/workshop.hpp"

namespace tandem {

/// --json, --junit, --html, --quiet and --verbose.
Options output_options();

/// Throws UsageError now if a file that the output options name could not be written later.
void check_outputs(const Arguments& arguments);

/// Colour only on a terminal, and never with NO_COLOR.
TerminalStyle terminal_style(const Arguments& arguments);

/// A workshop that prints its steps, and shows live progress on a terminal.
std::unique_ptr<Workshop> open_workshop(const Arguments& arguments);

/// Prints the table, writes the files that the output options name, and returns the exit status.
ExitStatus publish(const Results& results, const Arguments& arguments,
                   const std::optional<TerminalStyle>& style = std::nullopt);

/// Throws Error if standard output could not take all that was written to it.
void flush_output();

}  // namespace tandem
