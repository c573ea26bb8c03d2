// The launches that show which changed functions the cases run.
#include <algorithm>

#include "launch/launcher.hpp"
#include "launch/lockstep.hpp"

namespace tandem {

std::optional<Traced> Launcher::read_trace(std::size_t side, const Trial& trial, const Tracer& tracer,
                                           const fs::path& report) const {
  if (trial.failure || !tracer.is_complete()) {
    return std::nullopt;
  }
  Traced traced{.cases = trial.observation,
                .loaded = tracer.loaded_files(),
                .makes_code = tracer.saw_made_code(),
                .slows_calls = tracer.slows_calls()};
  traced.places = stage_.runners[side]->result_places(report, traced.cases);
  std::ranges::copy(tracer.hits(), std::back_inserter(traced.hits));
  return traced;
}

Traced Launcher::trace_alone(const Batch& batch, std::span<const ChangedFunction> functions) {
  Tracer tracer(functions);
  Runner& runner = *stage_.runners[batch.sides.front()];
  Attempt attempt = prepare_solo(batch.sides.front(), batch, batch.selectors);
  const bool prints = !attempt.launch.log.empty();
  const fs::path report = prints ? fs::path(attempt.launch.log) += ".traced" : runner.result_file(0);
  tracer.attach(attempt.launch, report, prints);
  Output output = runner.execute(attempt.launch);
  attempt.launch.log = prints ? report : fs::path();
  const Trial trial = attempts_.finish(std::move(attempt), std::move(output));
  auto traced = read_trace(batch.sides.front(), trial, tracer, report);
  if (!traced) {
    throw Error(no_breakpoints);
  }
  return std::move(*traced);
}

/// The guard keeps the copies from colliding. Once it has ended one, or one has failed, no more are started.
std::vector<std::optional<Traced>> Launcher::trace_on_lanes(std::span<const Batch> batches,
                                                            std::span<const ChangedFunction> functions) {
  struct Watched {
    std::size_t index;
    Attempt attempt;
    std::unique_ptr<Tracer> tracer;
  };
  std::vector<std::optional<Traced>> found(batches.size());
  std::map<std::size_t, Watched> running;  // by lane
  // These are its own, so that an error ends the launches that are still running.
  Spawners spawners;
  const auto report_of = [&](const Attempt& attempt) {
    return stage_.runners[attempt.side]->result_file(attempt.lane);
  };
  const auto start = [&](std::size_t lane, std::size_t index) {
    const Batch& batch = batches[index];
    Request request = request_for(batch, batch.selectors, true);
    request.result_file = agent::result_path;
    Watched watched{index, attempts_.prepare(batch.sides.front(), batch, std::move(request), lane),
                    std::make_unique<Tracer>(functions)};
    Launch& launch = watched.attempt.launch;
    launch.guarded = true;
    agent_->give_orders(lane, {.report_descriptor = -1, .hurry = hurry_for(batch.pace, stage_.traits)});
    agent_->seat(launch, lane, 0);
    watched.tracer->attach(launch, report_of(watched.attempt));
    spawners[lane].send({{launch}});
    running.emplace(lane, std::move(watched));
  };
  std::size_t next = 0;
  for (; next < std::min(batches.size(), lanes()); ++next) {
    start(next, next);
  }
  while (!running.empty()) {
    auto done = running.extract(Spawner::first_to_answer(spawners));
    Watched& watched = done.mapped();
    const fs::path report = report_of(watched.attempt);
    const Trial trial = attempts_.finish(std::move(watched.attempt), spawners[done.key()].receive().at(0));
    found[watched.index] = read_trace(batches[watched.index].sides.front(), trial, *watched.tracer, report);
    traces_alone_ |= !found[watched.index];
    if (!traces_alone_ && next < batches.size()) {
      start(done.key(), next++);
    }
  }
  return found;
}

bool Launcher::can_trace_on_lanes() const {
  return lanes() > 1 && agent_loads_ && !traces_alone_ && stage_.traits.writes_result_file &&
         stage_.executor.can_guard();
}

void Launcher::trace(std::span<const Batch> batches, std::span<const ChangedFunction> functions,
                     const std::function<void(std::size_t, const Traced&)>& on_traced) {
  const bool at_once = batches.size() > 1 &&
                       std::ranges::all_of(batches, [](const Batch& batch) { return batch.pace.parallel; });
  auto found =
      at_once ? trace_on_lanes(batches, functions) : std::vector<std::optional<Traced>>(batches.size());
  for (std::size_t index = 0; index < batches.size(); ++index) {
    const auto& traced = found[index];
    on_traced(index, traced ? *traced : trace_alone(batches[index], functions));
  }
}

}  // namespace tandem
