#include <fmt/core.h>

#include <cmath>

#include "cli/job_options.hpp"
#include "cli/session.hpp"
#include "process/conditions.hpp"
#include "process/counters.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "sampling/judge.hpp"
#include "text/quantities.hpp"

namespace tandem {
namespace {

/// An interpreter's loop is branchy like real code, runs in one process, and every machine has this one.
constexpr const char* trial_program = "sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done'";
constexpr int trial_rounds = 20;

void print_condition(const Condition& condition) {
  fmt::print("{:<7}{:<19}{}\n", condition.advice.empty() ? "" : "note", condition.name, condition.state);
  if (!condition.advice.empty()) {
    fmt::print("{:<26}{}\n", "", condition.advice);
  }
}

Condition counter_condition(bool hardware) {
  Condition condition{hardware ? "hardware counters" : "software counters"};
  for (const auto& counter : probe_counters()) {
    if (counter.hardware == hardware && counter.available) {
      condition.state += (condition.state.empty() ? "" : ", ") + counter.metric;
    } else if (counter.hardware == hardware && condition.advice.empty()) {
      condition.advice = counter.reason;
    }
  }
  condition.state = condition.state.empty() ? "none" : condition.state;
  return condition;
}

Comparison compare_with_itself(const std::string& line, const std::string& schedule) {
  const Arguments trial{
      {{"--schedule", {schedule}}, {"--rounds", {std::to_string(trial_rounds)}}, {"--shard", {"1/1"}}},
      {line, line}};
  const Results results = run_job(job_from_command_lines(trial), trial);
  check_interrupt();
  const Comparison& row = results.comparisons.at(0);
  if (row.failure) {
    throw Error(fmt::format("the trial failed: {}\n{}\n{}", row.failure->message, row.failure->command,
                            row.failure->output));
  }
  return row;
}

/// Prints the trial, and returns the threshold that it could decide in this time; none if too few rounds fit.
std::optional<double> report_trial(const Comparison& row, Seconds time_for_a_case) {
  const Seconds round = row.spent / std::ssize(row.rounds);
  const Interval interval = row.interval.value_or(Interval{});
  fmt::print("  {:<8}{:<14}{:+.1f}% [{:+.1f}%, {:+.1f}%]  {} rounds of {:.0f} ms\n", to_string(row.schedule),
             to_string(row.verdict), 100 * row.change.value_or(0), 100 * interval.low, 100 * interval.high,
             row.rounds.size(), 1000 * round.count());
  const double affordable_rounds = time_for_a_case / round;
  if (affordable_rounds < least_rounds) {
    return std::nullopt;
  }
  return threshold_within_reach(row.rounds, static_cast<int>(std::min(affordable_rounds, 1e6)));
}

ExitStatus run_doctor(const Arguments& arguments) {
  const Seconds budget = parse_seconds(arguments.value("--budget").value_or("60"), "--budget");
  const auto cases = parse_whole(arguments.value("--cases").value_or("1"), "--cases", 1, 1000000);
  if (arguments.operands.size() > 1) {
    throw UsageError("give one command line, in quotes");
  }
  const std::string line = arguments.operands.empty() ? trial_program : arguments.operands[0];

  auto conditions = read_conditions(allowed_cores().size());
  const ProcessorTime before = read_processor_time();
  std::vector trials{compare_with_itself(line, "auto")};
  if (trials[0].schedule == Schedule::shared) {
    trials.push_back(compare_with_itself(line, "turns"));
  }
  conditions.insert(conditions.end(), {steal_between(before, read_processor_time()), counter_condition(true),
                                       counter_condition(false)});
  for (const auto& condition : conditions) {
    print_condition(condition);
  }

  fmt::print("\nComparing a program with itself: {}\n", line);
  std::vector<std::optional<double>> thresholds;
  thresholds.reserve(trials.size());
  for (const auto& trial : trials) {
    thresholds.push_back(report_trial(trial, budget / static_cast<double>(cases)));
  }
  fmt::print("\nIn a budget of {:g} s for {} such case{}:\n", budget.count(), cases, cases == 1 ? "" : "s");
  for (std::size_t i = 0; i < trials.size(); ++i) {
    // Code layout alone moves real programs by about this much, however long they are measured.
    constexpr double least_sensible = 0.005;
    fmt::print("  {:<8}{}\n", to_string(trials[i].schedule),
               thresholds[i]
                   ? fmt::format("a threshold of {:.1f}% is affordable",
                                 100 * std::max(*thresholds[i], least_sensible))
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
                    run_doctor};
});

}  // namespace
}  // namespace tandem
