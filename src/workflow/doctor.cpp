#include "workflow/doctor.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "model/host.hpp"
#include "process/counters.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "project/command_lines.hpp"
#include "sampling/judge.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

constexpr int trial_rounds = 20;

/// Code layout alone moves real programs by about this much, however long they are measured.
constexpr double least_sensible_threshold = 0.005;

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

Condition system_condition() {
  const Abilities& can = abilities();
  std::string lacking;
  for (const auto& [has, what] : {std::pair(can.cpu_time, "report CPU time"),
                                  {can.peak_memory, "report peak memory"},
                                  {can.pinning, "pin a program to a core"},
                                  {can.tells_waiting, "tell waiting from working"},
                                  {can.ends_trees, "end a daemon that a program leaves"}}) {
    lacking += has ? "" : (lacking.empty() ? "cannot " : ", ") + std::string(what);
  }
  return {"system", lacking.empty() ? "can do all that Tandem needs" : lacking,
          can.tells_waiting ? "" : "the sides take turns on wall time; verdicts take longer"};
}

SelfComparison compare_with_itself(Workshop& workshop, const DoctorRequest& request, Schedule schedule) {
  Job job = job_from_command_lines({request.command, request.command}, {});
  job.policy.schedule = schedule;
  job.policy.rounds = trial_rounds;
  const Results results = workshop.measure(job);
  check_interrupt();
  const Comparison& row = results.comparisons.at(0);
  if (row.failure) {
    throw Error(fmt::format("the trial failed: {}\n{}\n{}", row.failure->message, row.failure->command,
                            row.failure->output));
  }
  const double affordable_rounds = request.time_for_a_case / (row.spent / std::ssize(row.rounds));
  if (affordable_rounds < least_rounds) {
    return {row};
  }
  return {row,
          std::max(threshold_within_reach(row.rounds, static_cast<int>(std::min(affordable_rounds, 1e6))),
                   least_sensible_threshold)};
}

}  // namespace

std::string busy_loop() {
  std::vector<std::string> words = conventions().shell;
  words.emplace_back(words.front() == "sh" ? "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"
                                           : "for /l %i in (1,1,20000) do @rem");
  return join_words(words);
}

Diagnosis diagnose(Workshop& workshop, const DoctorRequest& request) {
  Diagnosis found{.conditions = read_conditions(allowed_cores().size())};
  const ProcessorTime before = read_processor_time();
  found.trials.push_back(compare_with_itself(workshop, request, Schedule::automatic));
  if (found.trials[0].row.schedule == Schedule::shared) {
    found.trials.push_back(compare_with_itself(workshop, request, Schedule::turns));
  }
  found.conditions.insert(found.conditions.end(),
                          {steal_between(before, read_processor_time()), counter_condition(true),
                           counter_condition(false), system_condition()});
  return found;
}

}  // namespace tandem
