#include "launch/attempt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "sampling/activity.hpp"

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

std::size_t equalising_padding(const Stage& stage, std::size_t side) {
  constexpr std::size_t most = 16384;
  std::size_t longest = 0;
  for (const auto& runner : stage.runners) {
    longest = std::max(longest, runner ? stack_bytes(runner->side()) : 0);
  }
  return std::min(longest - stack_bytes(stage.runners[side]->side()), most);
}

/// How long the harness says that the case was timed for.
Seconds timed_length(const Sighting& sighting) {
  const CaseObservation& seen = sighting.observation;
  return seen.samples.empty() || seen.timing == Timing::manual
             ? Seconds(0)
             : sample_length(sighting) * std::ssize(seen.samples[0].values);
}

/// Each selector costs what it was timed for, and an even share of the rest.
void share_cost(std::span<Sighting> sightings, Seconds total) {
  std::unordered_map<std::string, Seconds> timed;
  Seconds all_timed{};
  for (const Sighting& sighting : sightings) {
    timed[sighting.observation.selector] += timed_length(sighting);
    all_timed += timed_length(sighting);
  }
  // A harness may add up the times of threads that ran at once.
  const double scale = all_timed > total && total > Seconds(0) ? total / all_timed : 1;
  for (Sighting& sighting : sightings) {
    const Seconds own = timed[sighting.observation.selector] * (sighting.observation.threads > 1 ? scale : 1);
    sighting.cost = own + std::max(total - all_timed, Seconds(0)) / timed.size();
    sighting.alone = timed.size() == 1;
  }
}

}  // namespace

/// A hang must not use up the time of the other cases, so a launch gets only part of what is left.
void Attempts::limit_to_budget(const Batch& batch, Attempt& attempt) const {
  const auto sharing = batch.pace.schedule == Schedule::turns ? 1 : std::ssize(batch.sides);
  const Seconds expected = batch.expected.value_or(Seconds(0)) * sharing;
  const Seconds remaining = budget_.remaining();
  if (remaining <= expected) {
    throw OutOfTime();
  }
  Seconds& timeout = *attempt.launch.timeout;
  timeout *= static_cast<double>(sharing);
  const Seconds overdue = batch.expected ? 10 * expected + Seconds(1) : Seconds(0);
  if (batch.selectors.size() > 1) {  // a time-out is meant for one case, however many share its launch
    timeout = std::max(timeout, overdue);
  }
  if (stage_.job.policy.timeout && timeout <= remaining) {
    return;
  }
  const Seconds share = stage_.traits.selects || batch.expected ? remaining / 3 : remaining;
  if (const Seconds limit = std::min(remaining, std::max(share, overdue)); limit < timeout) {
    timeout = limit;
    attempt.budget_limited = true;
    attempt.overdue_at_limit = limit >= overdue && limit < remaining;
  }
}

Attempt Attempts::prepare(std::size_t side, const Batch& batch, Request request, std::size_t lane) const {
  constexpr std::size_t page = 4096;
  Runner& runner = *stage_.runners[side];
  request.repetitions = batch.pace.repetitions;
  const auto program =
      batch.pace.layout > 0 ? std::optional(stage_.job.relink(side, batch.pace.layout)) : std::nullopt;
  Attempt attempt{side, lane, runner.prepare(std::move(request), lane, program)};
  for (Rider* rider : riders_) {
    rider->before(runner, attempt.launch);
  }
  attempt.shown = attempt.launch.command;
  attempt.launch.command.environment["TANDEM_PADDING"] =
      std::string(batch.seed % page + equalising_padding(stage_, side), '.');
  limit_to_budget(batch, attempt);
  return attempt;
}

Trial Attempts::finish(Attempt attempt, Output output) const {
  const bool cut_short = output.ending == Ending::timed_out && attempt.budget_limited;
  if (cut_short && !attempt.overdue_at_limit) {
    throw OutOfTime();
  }
  Runner& runner = *stage_.runners[attempt.side];
  attempt.launch.command = std::move(attempt.shown);
  Trial trial = runner.finish(attempt.launch, std::move(output), attempt.lane);
  if (cut_short) {
    trial.failure->limit = Failure::Limit::budget;
    trial.failure->message = fmt::format(
        "timed out after {:.3g} s, its share of the budget; unless it hangs, raise BUDGET (--budget)",
        attempt.launch.timeout->count());
  }
  try {
    for (Rider* rider : trial.failure ? std::span<Rider* const>() : riders_) {
      rider->after(runner, attempt.launch, trial);
    }
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    trial.failure = trial.failing(error.what());
  }
  return trial;
}

void Attempts::add(Outcome& outcome, std::span<const std::string> selectors, Trial trial,
                   std::optional<Seconds> busy) const {
  outcome.timed_out |= trial.output.ending == Ending::timed_out;
  if (trial.failure) {
    for (const auto& selector : selectors) {
      outcome.failures[selector] = *trial.failure;
    }
    return;
  }
  const std::size_t before = outcome.sightings().size();
  for (auto& observation : trial.observation) {
    outcome.add({std::move(observation), trial.output.usage});
  }
  const Seconds total = std::max(busy.value_or(busy_time(trial.output.usage)) - startup_, Seconds(0));
  const auto added = outcome.sightings().subspan(before);
  share_cost(added, total);
  for (Sighting& sighting : stage_.traits.selects ? added.first(0) : added) {
    sighting.cost = total;
  }
  outcome.last_launch = trial.failing("");
  outcome.matched_nothing = trial.matched_nothing;
}

}  // namespace tandem
