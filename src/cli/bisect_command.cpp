#include <fmt/core.h>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "workflow/bisect.hpp"

namespace tandem {
namespace {

ExitStatus bisect_command(const Arguments& arguments) {
  auto operands = arguments.operands;
  if (operands.size() > 2) {
    throw UsageError("name one benchmark, and optionally one of its cases; tandem list shows the benchmarks");
  }
  operands.resize(2);
  check_outputs(arguments);
  const BisectRequest request{.benchmark = operands[0],
                              .case_name = operands[1],
                              .good = arguments.value("--good"),
                              .bad = arguments.value("--bad").value_or(BisectRequest().bad),
                              .settings = commit_settings_of(arguments)};
  const BisectOutcome outcome = run_bisect(*open_workshop(arguments), open_plan(arguments), request);
  publish(outcome.results, arguments);
  if (!outcome.problem.empty()) {
    throw Error(outcome.problem);
  }
  if (!outcome.culprit.empty()) {
    fmt::print("\nThe first bad commit, confirmed against its parent:\n{}\n", outcome.culprit);
    return ExitStatus::passed;
  }
  fmt::print("\nThe regression is in one of these, and only the last could be measured:\n");
  for (const auto& suspect : outcome.suspects) {
    fmt::print("  {}\n", suspect);
  }
  return ExitStatus::failed;
}

const Registration bisect_registration([] {
  const Options own{{"--good", "REF", "A commit without the regression (default: the baseline)"},
                    {"--bad", "REF", "A commit with it (default: HEAD)"}};
  return Subcommand{"bisect", "[BENCHMARK [CASE]]", "Find the commit that made a declared benchmark regress",
                    plan_options() + own + commit_options() + output_options(), bisect_command};
});

}  // namespace
}  // namespace tandem
