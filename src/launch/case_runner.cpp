#include "launch/case_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "text/shell.hpp"

namespace tandem {

std::int64_t CaseTrial::total_iterations(std::int64_t asked) const {
  const Sample& times = observed.samples.front();
  return observed.iterations.value_or(asked) *
         (times.spread ? times.spread->count : std::ssize(times.values));
}

CaseRunner::CaseRunner(Job job, Executor& executor) : job_(std::move(job)), executor_(executor) {
  for (Side& side : job_.sides) {
    side.steps.setup.resize(job_.device.empty() ? 0 : side.steps.setup.size());
  }
}

void CaseRunner::stop_after(std::optional<Seconds> limit) {
  limit_ = limit ? std::optional(Budget(*limit)) : std::nullopt;
}

Runner& CaseRunner::runner(std::size_t side) {
  if (!staged_.empty()) {
    return *staged_[side];
  }
  const auto [entry, is_new] = runners_.try_emplace(side, job_, job_.sides.at(side), executor_);
  if (is_new) {
    auto listing = entry->second.list();
    if (auto* failure = std::get_if<Failure>(&listing)) {
      runners_.erase(entry);
      throw RunFailure(side, std::move(*failure));
    }
  }
  return entry->second;
}

Launch CaseRunner::prepare(std::size_t side, const CaseId& id, Request request) {
  if (traits(side).selects) {
    request.selectors = {id.selector};
  }
  return runner(side).prepare(std::move(request));
}

CaseTrial CaseRunner::run(std::size_t side, const CaseId& id, Launch launch,
                          const std::function<void()>& look) {
  const Seconds left = limit_ ? limit_->remaining() : Seconds::max();
  if (left == Seconds::zero()) {
    throw OutOfTime();
  }
  const bool cut_short = left < launch.timeout.value_or(Seconds::max());
  if (cut_short) {
    launch.timeout = left;
  }
  Trial trial = runner(side).run(launch, look);
  if (cut_short && trial.output.ending == Ending::timed_out) {
    throw OutOfTime();
  }
  if (trial.failure) {
    throw RunFailure(side, std::move(*trial.failure));
  }
  const auto found = traits(side).measures_process
                         ? trial.observation.begin()
                         : std::ranges::find(trial.observation, id.name, &CaseObservation::name);
  const bool ran = found != trial.observation.end();
  if (!ran || found->status != CaseStatus::measured || found->samples.empty()) {
    const std::string why = ran && !found->message.empty() ? ": " + found->message : "";
    throw RunFailure(side, {fmt::format("gave no result for '{}' when it ran alone{}", id.name, why),
                            to_shell(launch.command), trial.output.tail});
  }
  return {std::move(trial.output.usage), std::move(*found), trial.observation.size() == 1};
}

Request CaseRunner::least_work(std::size_t side) {
  const Traits kind = traits(side);
  if (kind.fixed_iterations) {
    return {.iterations = 1};
  }
  return {.sample_time = kind.short_samples ? std::optional(Seconds(1e-9)) : std::nullopt};
}

std::int64_t CaseRunner::iterations_for(std::size_t side, const CaseId& id, Seconds duration) {
  if (!iteration_ns_.contains(id.name)) {
    constexpr Seconds sample_time(0.005);
    const CaseTrial trial = run(side, id, prepare(side, id, {.sample_time = sample_time}));
    // A harness may round the time of a very short iteration to zero.
    iteration_ns_[id.name] = std::max(trial.observed.samples.front().values.back(), 1.0);
  }
  const double iterations = duration.count() * 1e9 / iteration_ns_[id.name];
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(iterations)));
}

void require_alone(const CaseTrial& trial) {
  if (!trial.alone) {
    throw Unmeasurable(
        "the case cannot be run without others; give each a name of its own, and leave out TOGETHER "
        "(--together)");
  }
}

std::int64_t extra_iterations(const CaseTrial& shorter, const CaseTrial& longer, std::int64_t asked) {
  require_alone(shorter);
  const std::int64_t extra = longer.total_iterations(2 * asked) - shorter.total_iterations(asked);
  if (extra <= 0) {
    throw Unmeasurable(
        "the case fixes its own number of iterations, so start-up cannot be subtracted; remove Iterations() "
        "from it");
  }
  return extra;
}

}  // namespace tandem
