#include "measure/batch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/activity.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The bytes that exec puts on the stack and that can differ between sides. The program's path is there
/// twice.
std::size_t stack_bytes(const Side& side) {
  const Command command = side.full_command();
  std::size_t bytes = command.argv.at(0).size();
  for (const auto& word : command.argv) {
    bytes += word.size() + 1 + sizeof(char*);
  }
  for (const auto& [name, value] : command.environment) {
    bytes += value ? name.size() + value->size() + 2 + sizeof(char*) : 0;
  }
  return bytes;
}

std::size_t equalising_padding(const Bench& bench, std::size_t side) {
  constexpr std::size_t most = 16384;
  std::size_t longest = 0;
  for (const auto& runner : bench.runners) {
    longest = std::max(longest, runner ? stack_bytes(runner->side()) : 0);
  }
  return std::min(longest - stack_bytes(bench.runners[side]->side()), most);
}

/// A launch with its time limit, and what it means to reach that limit.
struct Attempt {
  Launch launch;
  Command shown;  ///< Without the padding.
  bool budget_limited = false;
  bool overdue_at_limit = true;  ///< Reaching the limit is a hang, not just the end of the budget.
};

/// A hang must not use up the time of the other cases, so a launch gets only part of what is left.
void limit_to_budget(const Bench& bench, const Batch& batch, Attempt& attempt) {
  const Seconds remaining = bench.budget.remaining();
  if (remaining <= batch.expected.value_or(Seconds(0))) {
    throw OutOfTime();
  }
  Seconds& timeout = *attempt.launch.timeout;
  if (bench.job.policy.timeout && timeout <= remaining) {
    return;
  }
  const Seconds overdue = batch.expected ? 10 * *batch.expected + Seconds(1) : Seconds(0);
  const Seconds share = bench.traits.selects || batch.expected ? remaining / 3 : remaining;
  if (const Seconds limit = std::min(remaining, std::max(share, overdue)); limit < timeout) {
    timeout = limit;
    attempt.budget_limited = true;
    attempt.overdue_at_limit = limit >= overdue && limit < remaining;
  }
}

Attempt prepare_attempt(Bench& bench, std::size_t side, const Batch& batch, int sharing = 1,
                        bool guarded = false) {
  Runner& runner = *bench.runners[side];
  Attempt attempt{runner.prepare({.selectors = batch.selectors,
                                  .sample_time = batch.sample_time,
                                  .repetitions = batch.repetitions,
                                  .print_results = guarded})};
  Launch& launch = attempt.launch;
  launch.core = launch.core ? launch.core : batch.core;
  *launch.timeout *= sharing;
  launch.guarded = guarded;
  for (Instrument* instrument : batch.instruments) {
    instrument->before(runner, launch);
  }
  attempt.shown = launch.command;
  launch.command.environment["TANDEM_PADDING"] =
      std::string(batch.padding + equalising_padding(bench, side), '.');
  limit_to_budget(bench, batch, attempt);
  return attempt;
}

Trial finish_attempt(Bench& bench, std::size_t side, const Batch& batch, Attempt attempt, Output output) {
  const bool cut_short = output.ending == Ending::timed_out && attempt.budget_limited;
  if (cut_short && !attempt.overdue_at_limit) {
    throw OutOfTime();
  }
  Runner& runner = *bench.runners[side];
  attempt.launch.command = std::move(attempt.shown);
  Trial trial = runner.finish(attempt.launch, std::move(output));
  if (cut_short) {
    trial.failure->message = fmt::format(
        "timed out after {:.3g} s, its share of the budget; unless it hangs, raise BUDGET (--budget)",
        attempt.launch.timeout->count());
  }
  try {
    for (Instrument* instrument : trial.failure ? std::span<Instrument* const>() : batch.instruments) {
      instrument->after(runner, attempt.launch, trial);
    }
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    trial.failure = trial.failing(error.what());
  }
  return trial;
}

void add_trial(Outcome& outcome, const Batch& batch, Trial trial) {
  outcome.busy += busy_time(trial.output.usage);
  if (trial.failure) {
    for (const auto& selector : batch.selectors) {
      outcome.failures[selector] = *trial.failure;
    }
    return;
  }
  for (auto& observation : trial.observation) {
    outcome.sightings.push_back({std::move(observation), trial.output.usage});
  }
  outcome.last_launch = trial.failing("");
  outcome.matched_nothing = trial.matched_nothing;
}

/// The failure did not repeat in smaller launches. Harnesses print each case as it ends, in the order asked
/// for, so the culprit follows the last case printed; if none was printed, any of them could be it.
void blame_unfinished(Outcome& outcome, const Batch& batch, const Failure& failure) {
  const auto& all = batch.selectors;
  const auto last_printed = std::find_if(all.rbegin(), all.rend(), [&](const std::string& selector) {
    return contains(failure.output, "\n" + selector + " ");
  });
  if (last_printed != all.rend() && last_printed != all.rbegin()) {
    outcome.failures[*last_printed.base()] = failure;
    return;
  }
  const bool prints_cases = contains(outcome.last_launch.output, "\n" + all.back() + " ");
  for (const auto& selector :
       std::span(all).first(prints_cases && last_printed == all.rend() ? 1 : all.size())) {
    outcome.failures[selector] = failure;
  }
}

void run_into(Outcome& outcome, Bench& bench, std::size_t side, const Batch& batch) {
  Attempt attempt = prepare_attempt(bench, side, batch);
  Output output = bench.executor.run(attempt.launch);
  Trial trial = finish_attempt(bench, side, batch, std::move(attempt), std::move(output));
  const std::size_t count = batch.selectors.size();
  if (!trial.failure || count == 1) {
    add_trial(outcome, batch, std::move(trial));
    return;
  }
  constexpr std::size_t parts = 8;
  const std::size_t failures_before = outcome.failures.size();
  const std::size_t size = (count + parts - 1) / parts;
  const auto blame_if_none_failed = [&] {
    if (outcome.failures.size() == failures_before) {
      blame_unfinished(outcome, batch, *trial.failure);
    }
  };
  for (std::size_t from = 0; from < count; from += size) {
    const auto selectors = std::span(batch.selectors).subspan(from, std::min(size, count - from));
    Batch part = batch;
    part.selectors.assign(selectors.begin(), selectors.end());
    try {
      run_into(outcome, bench, side, part);
    } catch (const OutOfTime&) {
      blame_if_none_failed();
      throw;
    }
  }
  blame_if_none_failed();
}

/// The budget may end before the round does, and a crash or a hang must outlive the unfinished round.
void keep_failures(Bench& bench, std::size_t side, const Outcome& outcome) {
  if (outcome.failures.empty()) {
    return;
  }
  for (Subject& subject : bench.subjects) {
    const auto failure = outcome.failures.find(subject.selector);
    if (SideState& state = subject.sides[side];
        failure != outcome.failures.end() && state.presence == Presence::present) {
      state.presence = Presence::failed;
      state.why = failure->second;
    }
  }
}

}  // namespace

Sighting* Outcome::find(const std::string& name) {
  const auto found = std::find_if(sightings.begin(), sightings.end(),
                                  [&](const Sighting& seen) { return seen.observation.name == name; });
  return found == sightings.end() ? nullptr : &*found;
}

Outcome run_batch(Bench& bench, std::size_t side, const Batch& batch) {
  Outcome outcome;
  try {
    run_into(outcome, bench, side, batch);
  } catch (const OutOfTime&) {
    keep_failures(bench, side, outcome);
    throw;
  }
  keep_failures(bench, side, outcome);
  return outcome;
}

std::vector<Outcome> run_batch_together(Bench& bench, std::span<const std::size_t> sides, const Batch& batch,
                                        bool guarded) {
  std::vector<Attempt> attempts;
  std::vector<Launch> launches;
  for (const std::size_t side : sides) {
    Launch& launch =
        attempts.emplace_back(prepare_attempt(bench, side, batch, static_cast<int>(sides.size()), guarded))
            .launch;
    // A restarted harness would overwrite its results.
    launch.filler = bench.traits.measures_process;
    // Counters would count the sides that start later, too; max-rss only chooses how the program starts.
    std::erase_if(launch.counters, [](const std::string& metric) { return metric != "max-rss"; });
    launches.push_back(launch);
  }
  auto outputs = bench.executor.run_together(launches);
  if (outputs[0].ending == Ending::guard) {
    return {};
  }
  std::vector<Outcome> outcomes(sides.size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    Trial trial = finish_attempt(bench, sides[i], batch, std::move(attempts[i]), std::move(outputs[i]));
    if (guarded && bench.traits.writes_result_file && trial.output.succeeded() && trial.observation.empty()) {
      return {};
    }
    add_trial(outcomes[i], batch, std::move(trial));
  }
  return outcomes;
}

bool has_room(const Bench& bench, std::span<const std::string> selectors, Seconds cost) {
  // Selectors reach the harness as one argument, often a regular expression of limited size.
  constexpr std::size_t most_selectors = 200;
  constexpr std::size_t most_bytes = 16384;
  std::size_t bytes = 0;
  for (const auto& selector : selectors) {
    bytes += selector.size();
  }
  return selectors.empty() ||
         (cost < 4 * bench.startup && selectors.size() < most_selectors && bytes < most_bytes);
}

}  // namespace tandem
