#include "launch/launcher.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "launch/blame.hpp"
#include "launch/lockstep.hpp"
#include "sampling/activity.hpp"

namespace tandem {
namespace {

/// A few dozen breakpoints add too little to so long a sample to pass for a slowdown.
constexpr Seconds sample_beyond_breakpoints{0.01};

std::size_t bytes_of(std::span<const std::string> selectors) {
  return std::accumulate(
      selectors.begin(), selectors.end(), std::size_t{0},
      [](std::size_t sum, const std::string& selector) { return sum + selector.size() + 1; });
}

/// Turns times that were read from a clock that ran too fast into true ones.
void slow_down(Observation& observation, int clock_rate) {
  for (CaseObservation& seen : observation) {
    for (Sample& sample : seen.samples) {
      for (double& value : sample.values) {
        value /= sample.metric.unit == "ns" ? clock_rate : 1;
      }
    }
  }
}

}  // namespace

Launcher::Launcher(const Stage& stage, Budget& budget, std::vector<int> cores)
    : stage_(stage), budget_(budget), attempts_(stage, budget), cores_(std::move(cores)) {}

std::string Launcher::load_agent() {
  try {
    agent_.emplace(lanes());
  } catch (const Error& error) {
    return error.what();
  }
  for (const auto& runner : stage_.runners) {
    if (!runner || !runner->version_run()) {
      continue;
    }
    auto [launch, status] = *runner->version_run();
    agent_->give_orders(0, {});
    agent_->seat(launch, 0, 0);
    const Output output = runner->execute(launch);
    agent_loads_ =
        agent_->board(0).seats[0].loaded && output.ending == Ending::exited && output.code == status;
    if (!agent_loads_) {
      return "the lockstep agent does not load into it, as with a static or sanitized program";
    }
  }
  return "";
}

Request Launcher::request_for(const Batch& batch, std::span<const std::string> selectors,
                              bool with_agent) const {
  Request request{.iterations = batch.pace.iterations};
  if (bytes_of(selectors) <= conventions().most_selector_bytes) {
    request.selectors.assign(selectors.begin(), selectors.end());
  }
  if (stage_.traits.short_samples || (stage_.traits.hurries && with_agent)) {
    request.sample_time = batch.pace.sample_time;
    request.hurried_sample = clockwork_for(batch.pace, stage_.traits).hurried_sample;
  }
  return request;
}

Attempt Launcher::prepare_solo(std::size_t side, const Batch& batch, std::span<const std::string> selectors) {
  const bool with_agent = agent_loads_ && !batch.pace.bare;
  Attempt attempt = attempts_.prepare(side, batch, request_for(batch, selectors, with_agent), 0);
  attempt.launch.core = attempt.launch.core ? attempt.launch.core : turns_core_;
  if (with_agent) {
    agent_->give_orders(
        0, {.heap_seed = batch.seed, .report_descriptor = -1, .hurry = hurry_for(batch.pace, stage_.traits)});
    agent_->seat(attempt.launch, 0, 0);
  }
  return attempt;
}

/// Replaces the trial, and returns true, if the case turns out to skip, which crashed the harness for want of
/// its companions.
bool Launcher::try_with_companions(std::size_t side, const Batch& batch, const std::string& selector,
                                   Trial& trial) {
  const auto companions = stage_.runners[side]->companions(selector);
  if (companions.size() < 2) {
    return false;
  }
  Attempt attempt = prepare_solo(side, batch, companions);
  Output output = stage_.runners[side]->execute(attempt.launch);
  Trial again = attempts_.finish(std::move(attempt), std::move(output));
  std::erase_if(again.observation, [&](const CaseObservation& seen) {
    return seen.selector != selector || seen.status == CaseStatus::measured;
  });
  if (again.observation.empty()) {
    return false;
  }
  trial = std::move(again);
  return true;
}

void Launcher::run_side(std::size_t side, const Batch& batch, Outcome& outcome) {
  launch_and_blame(outcome, batch.selectors, [&](std::span<const std::string> selectors) {
    Attempt attempt = prepare_solo(side, batch, selectors);
    Output output = stage_.runners[side]->execute(attempt.launch);
    Trial trial = attempts_.finish(std::move(attempt), std::move(output));
    if (trial.failure && selectors.size() > 1) {
      outcome.timed_out |= trial.output.ending == Ending::timed_out;
      return trial.failure;
    }
    if (trial.output.ending == Ending::signalled &&
        try_with_companions(side, batch, selectors.front(), trial)) {
      ++outcome.crashes_explained;
    }
    attempts_.add(outcome, selectors, std::move(trial));
    return std::optional<Failure>();
  });
}

Scouting Launcher::scout(std::size_t side, const Batch& batch, Seconds limit,
                         std::span<const ChangedFunction> functions) {
  Attempt attempt = prepare_solo(side, batch, batch.selectors);
  Launch& launch = attempt.launch;
  launch.longest_silence = limit;
  launch.timeout = std::min(*launch.timeout + limit * std::ssize(batch.selectors), budget_.remaining() / 3);
  attempt.budget_limited = false;
  const fs::path report = stage_.runners[side]->result_file(0);
  std::optional<Tracer> tracer;
  if (!functions.empty()) {
    tracer.emplace(functions).attach(launch, report);
  }
  Output output = stage_.runners[side]->execute(launch);
  Trial trial = attempts_.finish(std::move(attempt), std::move(output));
  Scouting scouting;
  scouting.traced = tracer ? read_trace(side, trial, *tracer, report) : std::nullopt;
  scouting.was_trapped = tracer && Tracer::has_killed(trial.output);
  if (!trial.failure) {
    scouting.end = Scouting::End::finished;
  } else if (trial.output.ending == Ending::silent) {
    scouting.end = Scouting::End::slow;
  } else if (trial.output.ending != Ending::timed_out) {
    scouting.crash = trial.failure;
  }
  if (std::exchange(trial.failure, std::nullopt)) {
    trial.observation = stage_.runners[side]->read_unfinished(0);
  }
  attempts_.add(scouting.outcome, {}, std::move(trial));
  for (Sighting& sighting : scouting.outcome.sightings()) {
    sighting.may_show_breakpoints = tracer && sample_length(sighting) < sample_beyond_breakpoints;
  }
  return scouting;
}

std::vector<Launch> Launcher::prepare_flight(std::size_t lane, Flight& flight) {
  const Batch& batch = flight.batch;
  const bool in_lockstep = batch.pace.schedule == Schedule::lockstep;
  const bool has_threads = in_lockstep && !batch.pace.pinned;
  const bool guarded = stage_.job.policy.schedule != batch.pace.schedule;
  const auto core = is_parallel(batch) ? cores_[lane] : stage_.executor.quiet_core();
  std::vector<Launch> launches;
  for (const std::size_t side : batch.sides) {
    Request request = request_for(batch, batch.selectors, in_lockstep);
    request.print_results = guarded && !in_lockstep;
    request.result_file = in_lockstep ? agent::result_path : "";
    Launch& launch =
        flight.attempts.emplace_back(attempts_.prepare(side, batch, std::move(request), lane)).launch;
    launch.core = launch.core || has_threads ? launch.core : core;
    launch.guarded = guarded;
    launch.allows_threads = has_threads;
    // A restarted harness would overwrite its results.
    launch.filler = stage_.traits.measures_process;
    launch.counters.clear();  // they would count the sides that start later, too
    if (in_lockstep) {
      agent_->seat(launch, lane, launches.size());
      if (stage_.traits.writes_result_file) {
        launch.inherited.push_back(stage_.runners[side]->result_file(lane));
      }
    }
    launches.push_back(launch);
  }
  if (in_lockstep) {
    agent_->give_orders(lane, lockstep_orders(batch, stage_.traits, *launches.front().timeout));
  }
  return launches;
}

/// Returns why it cannot be done. Like building, linking does not count against the budget.
std::string Launcher::link_layout(const Batch& batch) {
  const Seconds started = budget_.elapsed();
  std::string obstacle;
  try {
    for (const std::size_t side : batch.sides) {
      stage_.job.relink(side, batch.pace.layout);
    }
  } catch (const Error& error) {
    obstacle = error.what();
  }
  // The default budget is sized for the rounds as built.
  const bool grows = !stage_.job.policy.budget && budget_.total() < longest_default_budget;
  const Seconds round = grows ? batch.expected.value_or(Seconds(0)) * std::ssize(batch.sides) : Seconds(0);
  budget_.add(budget_.elapsed() - started + round);
  return obstacle;
}

void Launcher::start(std::size_t lane, const Batch& batch) {
  if (auto obstacle = batch.pace.layout > 0 ? link_layout(batch) : ""; !obstacle.empty()) {
    landed_.emplace_back(lane, Taken{.why_no_layout = std::move(obstacle)});
    return;
  }
  Flight flight{.batch = batch, .started = budget_.elapsed()};
  Taken taken{.outcomes = std::vector<Outcome>(stage_.runners.size())};
  try {
    if (batch.pace.schedule == Schedule::turns) {
      turns_core_ = batch.pace.pinned ? stage_.executor.quiet_core() : std::nullopt;
      for (const std::size_t side : batch.sides) {
        run_side(side, batch, taken.outcomes[side]);
      }
    } else if (auto launches = prepare_flight(lane, flight); is_parallel(batch)) {
      spawners_[lane].send({std::move(launches)});
      flights_.emplace(lane, std::move(flight));
      return;
    } else {
      taken = land(lane, flight, stage_.executor.run_together(launches));
    }
  } catch (const OutOfTime&) {
    taken.out_of_time = true;
  }
  turns_core_.reset();
  taken.spent = budget_.elapsed() - flight.started;
  landed_.emplace_back(lane, std::move(taken));
}

std::pair<std::size_t, Taken> Launcher::await() {
  if (!landed_.empty()) {
    auto first = std::move(landed_.front());
    landed_.pop_front();
    return first;
  }
  const std::size_t lane = Spawner::first_to_answer(spawners_);
  return {lane, land(lane, std::move(flights_.extract(lane).mapped()), spawners_.at(lane).receive())};
}

Taken Launcher::land(std::size_t lane, Flight flight, std::vector<Output> outputs) {
  Taken taken{.outcomes = std::vector<Outcome>(stage_.runners.size()),
              .spent = budget_.elapsed() - flight.started};
  try {
    if (flight.batch.pace.schedule == Schedule::lockstep) {
      land_lockstep(lane, flight, outputs, taken);
    } else {
      land_shared(flight, outputs, taken);
    }
  } catch (const OutOfTime&) {
    taken.out_of_time = true;
  }
  return taken;
}

void Launcher::land_shared(Flight& flight, std::vector<Output>& outputs, Taken& taken) {
  if (outputs.front().ending == Ending::guard) {
    taken.trouble = Trouble::collides;
    return;
  }
  for (std::size_t seat = 0; seat < outputs.size(); ++seat) {
    const bool printed = flight.attempts[seat].launch.guarded && stage_.traits.writes_result_file;
    Trial trial = attempts_.finish(std::move(flight.attempts[seat]), std::move(outputs[seat]));
    if (printed && trial.output.ending == Ending::exited && trial.observation.empty()) {
      taken.trouble = Trouble::collides;  // the program's own output or reporters spoilt the results
      return;
    }
    attempts_.add(taken.outcomes[flight.batch.sides[seat]], flight.batch.selectors, std::move(trial));
  }
}

void Launcher::land_lockstep(std::size_t lane, Flight& flight, std::vector<Output>& outputs, Taken& taken) {
  const agent::Board& board = agent_->board(lane);
  std::vector<SeatReport> reports;
  for (std::size_t seat = 0; seat < outputs.size(); ++seat) {
    const std::size_t side = flight.batch.sides[seat];
    Trial trial = attempts_.finish(std::move(flight.attempts[seat]), std::move(outputs[seat]));
    const bool was_stopped =
        flight.batch.pace.stops_astray() && board.seats[seat].strayed && trial.output.succeeded();
    reports.push_back({trial.output.ending, was_stopped ? std::nullopt : trial.failure, trial.output.usage});
    if (std::exchange(trial.failure, std::nullopt)) {
      trial.observation = stage_.runners[side]->read_unfinished(lane);
    }
    slow_down(trial.observation, board.orders.clock_rate);
    const Usage& usage = reports.back().usage;
    attempts_.add(taken.outcomes[side], {}, std::move(trial),
                  flight.batch.pace.pinned ? usage.cpu : usage.wall / std::ssize(outputs));
  }
  audit_lockstep(board, flight.batch, stage_.traits, reports, taken);
}

}  // namespace tandem
