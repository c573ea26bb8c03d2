#include "cli/options.hpp"
#include "cli/output.hpp"
#include "workflow/history.hpp"

namespace tandem {
namespace {

ExitStatus history_command(const Arguments& arguments) {
  auto operands = arguments.operands;
  if (operands.empty() || operands.size() > 3) {
    throw UsageError("give a range such as HEAD~10..HEAD, and optionally a benchmark and one of its cases");
  }
  operands.resize(3);
  check_outputs(arguments);
  const Plan plan = open_fresh_plan(arguments);
  const Results results =
      run_history(*open_workshop(arguments), plan,
                  {operands[0], operands[1], operands[2], arguments.whole("--steps", 1, most_history_steps),
                   commit_settings_of(arguments)});
  const ExitStatus status = publish(results, arguments);
  return has_compared(results) ? status : ExitStatus::failed;
}

const Registration history_registration([] {
  const Options own{{"--steps", "N", "Measure only N of the commits, evenly spaced"}};
  return Subcommand{"history", "OLD..NEW [BENCHMARK [CASE]]",
                    "Measure each commit of a range against its start",
                    plan_options() + own + commit_options() + output_options(), history_command};
});

}  // namespace
}  // namespace tandem
