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
  const BisectRequest request{
      .benchmark = operands[0],
      .case_name = operands[1],
      .good = arguments.value("--good"),
      .bad = arguments.value("--bad").value_or(BisectRequest().bad),
      .settings = {arguments.value("--variant"), arguments.value("--build-type"), arguments.settings}};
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
                    {"--bad", "REF", "A commit with it (default: HEAD)"},
                    {"--variant", "NAME", "Build each commit as this variant is built"},
                    {"--build-type", "CONFIG", "Build each commit in this configuration"}};
  Options options = plan_options() + own + job_flags() + output_options();
  std::erase_if(options, [](const Option& option) { return option.name == "--shard"; });
  return Subcommand{"bisect", "[BENCHMARK [CASE]]", "Find the commit that made a declared benchmark regress",
                    options, bisect_command};
});

}  // namespace
}  // namespace tandem
