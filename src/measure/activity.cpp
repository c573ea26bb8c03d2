#include "measure/activity.hpp"

#include <algorithm>

#include "stats/estimate.hpp"

namespace tandem {
namespace {

void set_time(Sighting& sighting, double nanoseconds) {
  sighting.observation.samples.at(0).values = {nanoseconds};
}

/// Whether the case's real time exceeds its CPU time by no more than the launch waited for a core.
bool is_only_preempted(const Sighting& sighting) {
  const CaseObservation& seen = sighting.observation;
  const double excess = value_of(seen, "time").value_or(0) - value_of(seen, "cpu-time").value_or(0);
  const Seconds total(excess * 1e-9 * static_cast<double>(seen.iterations.value_or(1)));
  const bool preempted = sighting.usage.involuntary_switches.value_or(0) > 0;
  return is_cpu_bound(sighting.usage) && (excess <= 0.01 * value_of(seen, "time").value_or(0) ||
                                          (preempted && total <= 1.2 * *sighting.usage.run_queue));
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

void choose_process_clock(std::span<Sighting* const> sides, bool trust_cpu) {
  const auto all = [&](bool (*test)(const Usage&)) {
    return std::all_of(sides.begin(), sides.end(), [&](const Sighting* side) { return test(side->usage); });
  };
  if (!all(is_single_threaded)) {
    return;
  }
  const bool cpu = trust_cpu && all(is_cpu_bound);
  for (Sighting* side : sides) {
    set_time(*side, (cpu ? *side->usage.cpu : busy_time(side->usage)).count() * 1e9);
  }
}

void choose_harness_clock(std::span<Sighting* const> sides, bool shared_core) {
  const bool cpu = std::all_of(sides.begin(), sides.end(), [&](const Sighting* side) {
    const CaseObservation& seen = side->observation;
    return value_of(seen, "cpu-time") && seen.samples[0].metric.name == "time" &&
           (shared_core || (!seen.wall_time_only && is_only_preempted(*side)));
  });
  for (Sighting* side : cpu ? sides : sides.first(0)) {
    set_time(*side, *value_of(side->observation, "cpu-time"));
  }
}

std::optional<double> value_of(const CaseObservation& observation, const std::string& metric) {
  for (const auto& sample : observation.samples) {
    if (sample.metric.name == metric && !sample.values.empty()) {
      return mean_estimate(sample.values).centre;
    }
  }
  return std::nullopt;
}

}  // namespace tandem
