#include "measure/pacing.hpp"

#include <algorithm>

#include "measure/activity.hpp"
#include "process/system.hpp"
#include "stats/estimate.hpp"

namespace tandem {
namespace {

/// Shorter runs span too few of the kernel's time slices to meet the same noise.
constexpr Seconds shortest_shared_run{0.02};
constexpr Seconds shared_sample_time{0.04};
/// Harnesses overshoot the time asked for by about 40%, so a check runs over 6,000 iterations.
constexpr double check_iterations = 4500;
constexpr Seconds longest_check{0.1};
constexpr std::size_t times_kept = 32;

template <class Test>
bool every_side(std::span<Sighting* const> sides, Test test) {
  return std::all_of(sides.begin(), sides.end(), [&](const Sighting* side) { return test(side->usage); });
}

/// Why a process must take turns; empty if it may share a core.
std::string reason_for_turns(std::span<Sighting* const> sides) {
  if (!every_side(sides, is_single_threaded)) {
    return "it uses threads or other processes, so it is compared on wall time with all its cores";
  }
  if (!every_side(sides, [](const Usage& u) { return is_cpu_bound(u) || *u.cpu > 0.9 * busy_time(u); })) {
    return "it waits, so it is compared on wall time";
  }
  if (!every_side(sides, [](const Usage& u) { return *u.cpu >= shortest_shared_run; })) {
    return "a run is too short to share a core";
  }
  return {};
}

bool fits_in_memory(std::span<Sighting* const> sides) {
  const std::int64_t each = available_memory_bytes().value_or(0) / (2 * std::ssize(sides));
  return every_side(sides, [&](const Usage& usage) { return usage.max_rss_bytes.value_or(each) < each; });
}

double time_of(const Sighting& sighting) { return value_of(sighting.observation, "time").value_or(0); }

}  // namespace

Pacing::Pacing(const Bench& bench, Subject& subject, Case& progress, bool solo)
    : bench_(bench), subject_(subject), progress_(progress), quick_time_(bench.sample_time) {
  std::vector<Sighting*> sides;
  for (const std::size_t side : bench.live_sides(subject)) {
    sides.push_back(&*subject.sides[side].first);
  }
  if (sides.empty()) {
    return;
  }
  times_.fill(std::vector<std::vector<double>>(sides.size()));
  observe_activity(sides, !bench.traits.selects);
  choose_schedule(sides, solo);
  if (bench.traits.measures_process) {
    observe_process(sides, Depth::thorough);
  } else if (subject.schedule == Schedule::shared) {
    quick_time_ = std::max(quick_time_, shared_sample_time);
  } else if (bench.traits.short_samples) {
    plan_checks(sides);
  }
}

void Pacing::choose_schedule(std::span<Sighting* const> sides, bool solo) {
  const Schedule asked = bench_.job.policy.schedule;
  const bool process = bench_.traits.measures_process;
  std::string& reason = subject_.schedule_reason;
  if (asked == Schedule::turns) {
    reason = "turns were asked for";
  } else if (!bench_.executor.can_share_core()) {
    reason = "this device cannot share a core";
  } else if (solo) {
    reason = "a metric needs each side to run alone";
  } else if (asked == Schedule::shared) {
    const bool has_cpu_time = process || value_of(sides[0]->observation, "cpu-time");
    reason = has_cpu_time ? "" : "the harness reports no CPU time";
  } else if (!process) {
    reason = "the harness takes its own samples";
  } else if (reason = reason_for_turns(sides); !reason.empty()) {
    return;
  } else if (!bench_.executor.can_guard()) {
    reason = "this system cannot rule out that two copies collide";
  } else if (!fits_in_memory(sides)) {
    reason = "its copies would not fit in memory together";
  }
  if (reason.empty()) {
    subject_.schedule = Schedule::shared;
    reason = asked == Schedule::shared ? "a shared core was asked for"
                                       : "it is long, single-threaded, CPU-bound and writes nothing";
    progress_.checks = asked == Schedule::shared ? 0 : 1;
  } else if (asked == Schedule::shared) {
    subject_.note("took turns although a shared core was asked for: " + reason);
  }
}

/// A short sample can miss a cost that is paid every few thousand iterations, and can be all warm-up.
void Pacing::plan_checks(std::span<Sighting* const> sides) {
  Seconds iteration{};
  Seconds sample = Seconds::max();
  for (const Sighting* side : sides) {
    const Seconds each(time_of(*side) * 1e-9);
    iteration = std::max(iteration, each);
    sample = std::min(
        sample, std::max(quick_time_, each * static_cast<double>(side->observation.iterations.value_or(1))));
  }
  thorough_time_ = std::min(check_iterations * iteration, longest_check);
  progress_.checks = thorough_time_ > std::max(sample, 1.5 * iteration) ? 1 : 0;
}

bool Pacing::observe(std::span<Sighting* const> sides, Depth depth, bool alone) {
  observe_activity(sides, alone);
  if (sides.size() != times_[0].size()) {  // a side has failed
    times_.fill(std::vector<std::vector<double>>(sides.size()));
  }
  return bench_.traits.measures_process ? observe_process(sides, depth) : observe_samples(sides, depth);
}

void Pacing::observe_activity(std::span<Sighting* const> sides, bool alone) {
  constexpr Seconds cheap_startup{0.02};
  if (every_side(sides, is_cpu_bound)) {
    activity_ = Activity::cpu_bound;
  } else if (alone || bench_.startup > cheap_startup || !sides[0]->usage.main_thread_cpu) {
    activity_ = Activity::other;
  } else if (activity_ == Activity::cpu_bound) {
    activity_ = Activity::suspect;
  }
}

bool Pacing::observe_process(std::span<Sighting* const> sides, Depth depth) {
  if (subject_.schedule != Schedule::shared) {
    return true;
  }
  auto& times = times_[static_cast<std::size_t>(depth)];
  double dilution = 1;
  for (std::size_t place = 0; place < sides.size(); ++place) {
    if (times[place].size() < times_kept) {
      times[place].push_back(sides[place]->usage.cpu.value_or(Seconds(0)).count());
    }
    dilution = std::max(dilution, inflation_of(place));
  }
  progress_.dilution = dilution;
  // The more the sides disturb each other's cache, the less a shared round says about running alone.
  if (progress_.checks > 0) {
    progress_.checks = dilution > 1.2 ? 3 : 1;
  }
  return true;
}

double Pacing::inflation_of(std::size_t place) const {
  const auto& [quick, thorough] = times_;
  if (!bench_.traits.measures_process || subject_.schedule != Schedule::shared || quick[place].empty() ||
      thorough[place].empty()) {
    return 1;
  }
  return std::max(median(quick[place]) / median(thorough[place]), 1.0);
}

bool Pacing::observe_samples(std::span<Sighting* const> sides, Depth depth) {
  if (!bench_.traits.short_samples || subject_.schedule == Schedule::shared) {
    return true;
  }
  auto& quick = times_[0];
  if (depth == Depth::quick && quick[0].empty()) {
    plan_checks(sides);  // the solo run was cold
  }
  Seconds overstated{};
  for (std::size_t place = 0; place < sides.size(); ++place) {
    const double time = time_of(*sides[place]);
    if (depth == Depth::quick && quick[place].size() < times_kept) {
      quick[place].push_back(time);
    } else if (depth == Depth::thorough && !quick[place].empty() && median(quick[place]) > 3 * time) {
      overstated = std::max(overstated, Seconds(median(quick[place]) * 1e-9));
    }
  }
  if (overstated == Seconds(0) || quick_time_ >= longest_check) {
    return true;
  }
  // Short samples mostly measured a one-off cost, such as filling a table on first use.
  quick_time_ = std::min(std::max(8 * quick_time_, 2 * overstated), longest_check);
  quick.assign(sides.size(), {});
  progress_.restart();
  subject_.note("short samples were mostly warm-up, so longer ones were used");
  return false;
}

void Pacing::take_turns(const std::string& reason) {
  subject_.schedule = Schedule::turns;
  subject_.schedule_reason = reason;
  progress_.checks = 0;
  progress_.restart();
}

}  // namespace tandem
