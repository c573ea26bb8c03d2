#pragma once

#include <array>
#include <span>

#include "measure/bench.hpp"

namespace tandem {

/// How one case's timed rounds are taken: its schedule, its sample lengths and whether it may be pinned.
/// Chosen from the solo runs, and revised when later rounds contradict them.
class Pacing {
 public:
  /// Sets the subject's schedule and the case's checks. `solo` rules out sharing a launch or a core.
  Pacing(const Bench& bench, Subject& subject, Case& progress, bool solo);

  bool shares_core(Depth depth) const {
    return depth == Depth::quick && subject_.schedule == Schedule::shared;
  }

  /// What to ask of a harness with short samples.
  Seconds sample_time(Depth depth) const { return depth == Depth::quick ? quick_time_ : thorough_time_; }

  /// Whatever waits or uses threads keeps all its cores.
  bool pinned() const { return activity_ == Activity::cpu_bound; }

  /// A launch that held this case waited or used threads, and only running it alone can tell if it did.
  bool suspect() const { return activity_ == Activity::suspect; }

  /// Learns from a finished round. Returns false if the case was restarted, so that the round does not count.
  bool observe(std::span<Sighting* const> sides, Depth depth, bool alone);

  /// Gives up sharing a core, for this reason, and restarts the case.
  void take_turns(const std::string& reason);

  /// How many times longer the first side takes in quick rounds than alone.
  double inflation() const { return inflation_of(0); }

 private:
  enum class Activity { cpu_bound, suspect, other };

  void choose_schedule(std::span<Sighting* const> sides, bool solo);
  void plan_checks(std::span<Sighting* const> sides);
  void observe_activity(std::span<Sighting* const> sides, bool alone);
  bool observe_process(std::span<Sighting* const> sides, Depth depth);
  bool observe_samples(std::span<Sighting* const> sides, Depth depth);
  double inflation_of(std::size_t place) const;

  const Bench& bench_;
  Subject& subject_;
  Case& progress_;
  Activity activity_ = Activity::suspect;
  Seconds quick_time_{};
  Seconds thorough_time_{};
  /// Times in nanoseconds by depth, then by place among the live sides. Only the first few are kept.
  std::array<std::vector<std::vector<double>>, 2> times_;
};

}  // namespace tandem
