#include "schedule/thread_slices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tandem {
namespace {

constexpr Seconds sliced_sample{0.008};

/// All the threads of a side stop and go on together, which takes longer than for one.
constexpr Seconds shortest_slice{400e-6};
constexpr double most_crowding_in_shortest_slice = 2.5;

/// In this many rounds the harness chooses the iterations, since one may be cut short.
constexpr int searching_rounds = 2;

}  // namespace

ThreadSlices::ThreadSlices(const Circumstances& given, const CaseObservation& first)
    : given_(given),
      crowding_(std::max(first.threads / static_cast<double>(given.cores), 1.0)),
      runs_by_real_time_(first.runs_by_real_time) {}

Seconds ThreadSlices::quick_slice() const {
  return shortest_slice * std::max(crowding_ / most_crowding_in_shortest_slice, 1.0);
}

void ThreadSlices::slice(Pace& pace, RoundKind kind, int quick_rounds) const {
  const bool quick = kind == RoundKind::quick;
  // The real clocks have the last word, unless chance would decide them.
  if (!quick && crowding_ == 1) {
    return;
  }
  Seconds sample = pace.sample_time.value_or(sliced_sample);
  if (quick) {
    sample = std::max(sample, sliced_sample * (quick_rounds > rounds_to_see_slow_runs + 1 ? 2 : 1));
  }
  // Real time includes the waits for a core, which would leave a sample little work. Google Benchmark ends
  // any sample whose real time is five times what it was asked for.
  sample *= runs_by_real_time_ ? crowding_ : std::max(crowding_ / 5, 1.0);
  pace.sample_time = sample;
  pace.slice = quick ? quick_slice() : thorough_slice;
  pace.crowding = crowding_;
  if (quick && given_.traits.fixed_iterations && quick_rounds >= searching_rounds) {
    pace.iterations = iterations_for(sample);
  }
}

/// Sides that each look for their own number of iterations are timed at different moments, and start their
/// threads anew for each try. Cases share a launch only if their numbers are equal, so those are coarse.
std::int64_t ThreadSlices::iterations_for(Seconds sample) const {
  const double step = given_.starts_cheaply() ? 2 : 4;
  const double wanted = std::max(iterations_per_second_ * sample.count(), 1.0);
  return std::llround(std::pow(step, std::round(std::log(wanted) / std::log(step))));
}

void ThreadSlices::learn(Sightings sides, Seconds sample) {
  double fewest = std::numeric_limits<double>::max();
  for (const Sighting* side : sides) {
    const CaseObservation& seen = side->observation;
    fewest = std::min(fewest, static_cast<double>(seen.iterations.value_or(1)) / seen.threads);
  }
  iterations_per_second_ = std::max(iterations_per_second_, fewest / sample.count());
}

}  // namespace tandem
