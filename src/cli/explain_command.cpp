#include <fmt/core.h>
#include <iostream>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "project/command_lines.hpp"
#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "workflow/explain.hpp"

namespace tandem {
namespace {

constexpr std::size_t explained_output_lines = 20;

/// Without -B, one operand is a declared benchmark and more are command lines.
BuiltJob subject_to_explain(Workshop& workshop, const Arguments& arguments) {
  const auto& operands = arguments.operands;
  const bool declared = arguments.has("--build-dir") || operands.size() == 1;
  if (operands.empty() || (declared && operands.size() > 2)) {
    throw UsageError("give two command lines, or -B BUILD with a benchmark and optionally one of its cases");
  }
  if (!declared) {
    return {.job = job_from_command_lines(operands, arguments.settings)};
  }
  return build_subject(workshop, open_plan(arguments),
                       {operands[0], operands.size() == 2 ? std::optional(operands[1]) : std::nullopt,
                        arguments.value("--build-type"), arguments.settings});
}

std::string explained_figures(const Comparison& row) {
  const Figures figures = figures_of(row);
  return fmt::format("{:<13} {} -> {}  {}", row.metric.name, figures.old_value, figures.new_value,
                     join_parts({figures.change, row.metric.exact ? "" : figures.interval}, " "));
}

void print_explanation(const Comparison& row, const Explanation& explanation) {
  const Comparison& counted = explanation.instructions;
  Lines lines;
  if (row.metric.name != counted.metric.name) {
    lines.push_back(fmt::format("{}  {}", explained_figures(row), to_string(row.verdict)));
  }
  lines.push_back(fmt::format("{}  {}", explained_figures(counted), counted.notes.front()));
  const Lines functions =
      counted.functions.empty() ? Lines{"no function's instructions moved"} : describe_functions(counted);
  lines.insert(lines.end(), functions.begin(), functions.end());
  lines.insert(lines.end(), explanation.notes.begin(), explanation.notes.end());
  std::cout << join_parts(printable_lines(row.case_name), " ") << ": " << row.old_variant << " -> "
            << row.new_variant << "\n  " << join_parts(lines, "\n  ") << std::endl;
}

ExitStatus explain_command(const Arguments& arguments) {
  const auto most_functions = arguments.whole("--top", 1, 100'000).value_or(ExplainRequest().most_functions);
  const bool quiet = arguments.has("--quiet");
  check_outputs(arguments);
  const auto workshop = open_workshop(arguments);
  const auto show = [&](const Comparison& row, const Explanation& explanation) {
    if (!quiet) {
      print_explanation(row, explanation);
    }
  };
  const ExplainOutcome outcome =
      run_explain(*workshop, {subject_to_explain(*workshop, arguments), most_functions, show});
  if (outcome.explained == 0 && !outcome.failure) {
    publish(outcome.results, arguments);
    throw Error("no case was measured on both sides, so there is nothing to explain");
  }
  if (outcome.left_out > 0 && !quiet && !outcome.failure) {
    std::cout << count_of(outcome.left_out, "other case") << " not profiled; choose one with --filter\n";
  }
  // The table is left out, but for the rows that failed.
  const ExitStatus status = publish(outcome.results, arguments,
                                    TerminalStyle{.colour = terminal_style(arguments).colour, .quiet = true});
  if (outcome.failure) {
    throw Error(outcome.failure->first + ": " +
                join_parts(describe_failure(outcome.failure->second, explained_output_lines), "\n  "));
  }
  return status;
}

const Registration explain_registration([] {
  const Options own{
      {"--top", "N", "List this many functions for each case (default 10)"},
      {"--build-type", "CONFIG", "Of a declared benchmark (default: the first of its CONFIGS)"}};
  return Subcommand{"explain", "'OLD' 'NEW' ['MORE'...] | -B BUILD BENCHMARK [CASE]",
                    "List the functions whose instructions moved most",
                    own + plan_options() + job_flags() + output_options(), explain_command};
});

}  // namespace
}  // namespace tandem
