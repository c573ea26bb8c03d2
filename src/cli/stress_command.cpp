#include <fmt/core.h>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"
#include "text/shell.hpp"
#include "workflow/stress.hpp"

namespace tandem {
namespace {

StressRequest stress_request(const Arguments& arguments) {
  if (arguments.operands.size() + arguments.values("--name").size() != 1) {
    throw UsageError("name one stress run, as tandem_add_stress declares it");
  }
  if (arguments.has("--iteration") && arguments.has("--repeat")) {
    throw UsageError("--iteration runs one iteration, so it cannot go with --repeat; keep one");
  }
  const auto only = arguments.whole("--iteration", 1, most_stress_iterations);
  return {.name = arguments.has("--name") ? arguments.required("--name") : arguments.operands.front(),
          .choice = lone_choice_of(arguments),
          .first = only.value_or(1),
          .last = only ? only : arguments.whole("--repeat", 1, most_stress_iterations),
          .on_passed = [verbose = arguments.has("--verbose")](std::uint64_t iteration) {
            if (verbose) {
              fmt::print("iteration {} passed\n", iteration);
              std::fflush(stdout);
            }
          }};
}

std::string repeat_iteration(const Arguments& arguments, const Project& project, const std::string& name,
                             std::uint64_t iteration) {
  auto words = given_words(arguments, lone_job_options());
  if (project.multi_config) {
    words.insert(words.begin(), {"-C", project.config});
  }
  words.insert(words.begin(), {"tandem", "stress", "-B", project.build_dir.generic_string()});
  words.insert(words.end(), {"--name", name, "--iteration", std::to_string(iteration)});
  return join_words(words);
}

ExitStatus stress_command(const Arguments& arguments) {
  const StressRequest request = stress_request(arguments);
  const Plan plan = open_fresh_plan(arguments);
  const StressOutcome outcome = run_stress(*open_workshop(arguments), plan, request);
  const std::string name = printable_line(request.name);
  if (outcome.failure) {
    const std::string total = arguments.has("--iteration") ? "" : fmt::format(" of {}", outcome.last);
    fmt::print("failed  {}  iteration {}{}: {}\n{}", name, outcome.reached, total,
               printable(outcome.failure->message), format_evidence(*outcome.failure));
    if (fs::exists(outcome.log)) {
      fmt::print("    full output: {}\n", outcome.log.generic_string());
    }
    fmt::print("    reproduce: {}\n",
               printable(repeat_iteration(arguments, plan.project, request.name, outcome.reached)));
  } else if (outcome.skipped) {
    fmt::print("skipped  {}  {}\n", name, printable(*outcome.skipped));
  } else {
    fmt::print("passed  {}  {}\n", name, count_of(outcome.last - request.first + 1, "iteration"));
  }
  return outcome.status();
}

const Registration stress_registration([] {
  const Options own{{"--name", "NAME", "The stress run, in place of the operand"},
                    {"--repeat", "N", "Replace REPEAT"},
                    {"--iteration", "N", "Run only this iteration"},
                    {"--verbose", "", "Print each iteration as it passes", "-v"}};
  return Subcommand{"stress", "NAME", "Repeat a declared stress run until it fails",
                    plan_options() + lone_job_options() + own, stress_command};
});

}  // namespace
}  // namespace tandem
