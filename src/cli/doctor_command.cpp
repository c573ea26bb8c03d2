#include <fmt/core.h>

#include "cli/output.hpp"
#include "sampling/judge.hpp"
#include "text/quantities.hpp"
#include "workflow/doctor.hpp"

namespace tandem {
namespace {

void print_condition(const Condition& condition) {
  fmt::print("{:<7}{:<19}{}\n", condition.advice.empty() ? "" : "note", condition.name, condition.state);
  if (!condition.advice.empty()) {
    fmt::print("{:<26}{}\n", "", condition.advice);
  }
}

void print_trial(const Comparison& row) {
  const Seconds round = row.spent / std::ssize(row.rounds);
  const Interval interval = row.interval.value_or(Interval{});
  fmt::print("  {:<8}{:<14}{:+.1f}% [{:+.1f}%, {:+.1f}%]  {} rounds of {:.0f} ms\n", to_string(row.schedule),
             to_string(row.verdict), 100 * row.change.value_or(0), 100 * interval.low, 100 * interval.high,
             row.rounds.size(), 1000 * round.count());
}

ExitStatus doctor_command(const Arguments& arguments) {
  const Seconds budget = parse_seconds(arguments.value("--budget").value_or("60"), "--budget");
  const auto cases = arguments.whole("--cases", 1, 1'000'000).value_or(1);
  if (arguments.operands.size() > 1) {
    throw UsageError("give one command line, in quotes");
  }
  DoctorRequest request{.time_for_a_case = budget / static_cast<double>(cases)};
  request.command = arguments.operands.empty() ? request.command : arguments.operands[0];
  const Diagnosis found = diagnose(*open_workshop(arguments), request);

  for (const auto& condition : found.conditions) {
    print_condition(condition);
  }
  fmt::print("\nComparing a program with itself: {}\n", request.command);
  for (const auto& trial : found.trials) {
    print_trial(trial.row);
  }
  fmt::print("\nIn a budget of {:g} s for {} such case{}:\n", budget.count(), cases, cases == 1 ? "" : "s");
  for (const auto& [row, threshold] : found.trials) {
    fmt::print("  {:<8}{}\n", to_string(row.schedule),
               threshold ? fmt::format("a threshold of {:.1f}% is affordable", 100 * *threshold)
                         : fmt::format("no threshold is affordable: fewer than {} rounds fit", least_rounds));
  }
  return ExitStatus::passed;
}

const Registration doctor_registration([] {
  return Subcommand{"doctor",
                    "['COMMAND']",
                    "Report what makes this machine noisy, and what threshold it can afford",
                    {{"--budget", "SECONDS", "The time that a gate may take (default 60)"},
                     {"--cases", "N", "How many cases share that time (default 1)"}},
                    doctor_command};
});

}  // namespace
}  // namespace tandem
