#include "sampling/activity.hpp"

#include <algorithm>

#include "stats/estimate.hpp"

namespace tandem {
namespace {

/// Whether the case's real time exceeds its CPU time by no more than the launch waited for a core.
bool is_only_preempted(const Sighting& sighting) {
  const CaseObservation& seen = sighting.observation;
  const double real = value_of(seen, "time").value_or(0);
  const double excess = real - value_of(seen, "cpu-time").value_or(0);
  const Seconds total(excess * 1e-9 *
                      static_cast<double>(seen.iterations.value_or(1) * std::ssize(seen.samples[0].values)));
  const bool preempted = sighting.usage.involuntary_switches.value_or(0) > 0;
  return is_cpu_bound(sighting.usage) &&
         (excess <= 0.01 * real || (preempted && total <= 1.2 * *sighting.usage.run_queue));
}

}  // namespace

Seconds busy_time(const Usage& usage) {
  return is_single_threaded(usage) ? std::max(usage.wall - *usage.run_queue, *usage.cpu) : usage.wall;
}

bool is_single_threaded(const Usage& usage) {
  // The two figures are read at slightly different moments of the exit.
  return usage.cpu && usage.main_thread_cpu && usage.run_queue &&
         *usage.cpu - *usage.main_thread_cpu < 0.01 * *usage.cpu + Seconds(100e-6);
}

bool is_cpu_bound(const Usage& usage) {
  // Exiting counts as one voluntary switch.
  return is_single_threaded(usage) && usage.voluntary_switches.value_or(2) <= 1;
}

bool needs_wall_time(const CaseObservation& seen) {
  return seen.timing != Timing::usual && seen.timing != Timing::own_length;
}

Seconds iteration_time(const Sighting& sighting) {
  return Seconds(value_of(sighting.observation, "time").value_or(0) * 1e-9);
}

Seconds sample_length(const Sighting& sighting) {
  return iteration_time(sighting) * static_cast<double>(sighting.observation.iterations.value_or(1));
}

Seconds longest(Sightings sides, Seconds (*measure)(const Sighting&)) {
  Seconds most{};
  for (const Sighting* side : sides) {
    most = std::max(most, measure(*side));
  }
  return most;
}

bool every_side(Sightings sides, const std::function<bool(const Usage&)>& test) {
  return std::all_of(sides.begin(), sides.end(), [&](const Sighting* side) { return test(side->usage); });
}

void choose_process_clock(Sightings sides, bool trust_cpu, bool shared_core) {
  const bool single = every_side(sides, is_single_threaded);
  // On a shared core, wall time includes the other side's, and nothing else is left for a tree of processes.
  const bool cpu = single ? trust_cpu && every_side(sides, is_cpu_bound) : shared_core;
  for (Sighting* side : single || cpu ? sides : sides.first(0)) {
    side->observation.samples.at(0).values = {(cpu ? *side->usage.cpu : busy_time(side->usage)).count() *
                                              1e9};
  }
}

void choose_harness_clock(Sightings sides, bool shared_core) {
  const bool cpu = std::all_of(sides.begin(), sides.end(), [&](const Sighting* side) {
    const CaseObservation& seen = side->observation;
    return sample_of(seen, "cpu-time") != nullptr && seen.samples[0].metric.name == "time" &&
           (shared_core || (!needs_wall_time(seen) && is_only_preempted(*side)));
  });
  for (Sighting* side : cpu ? sides : sides.first(0)) {
    side->observation.samples[0].values = sample_of(side->observation, "cpu-time")->values;
  }
}

void keep_steadiest_repetition(CaseObservation& observation) {
  const std::vector<double> times = observation.samples.at(0).values;
  const auto fastest = std::min_element(times.begin(), times.end());
  // The first repetition may be cold. A later one that is far slower is a cost that users would pay.
  if (times.size() < 2 || *std::max_element(times.begin() + 1, times.end()) > 2 * *fastest) {
    return;
  }
  for (auto& sample : observation.samples) {
    if (sample.values.size() == times.size()) {
      sample.values = {sample.values[static_cast<std::size_t>(fastest - times.begin())]};
    }
  }
}

const Sample* sample_of(const CaseObservation& observation, const std::string& metric) {
  const auto& all = observation.samples;
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Sample& s) { return s.metric.name == metric; });
  return found == all.end() || found->values.empty() ? nullptr : &*found;
}

std::optional<double> value_of(const CaseObservation& observation, const std::string& metric) {
  const Sample* sample = sample_of(observation, metric);
  return sample != nullptr ? std::optional(mean_estimate(sample->values).centre) : std::nullopt;
}

}  // namespace tandem
