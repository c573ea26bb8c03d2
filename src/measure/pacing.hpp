#pragma once

#include <memory>
#include <span>

#include "measure/bench.hpp"

namespace tandem {

/// How one round of a case is taken.
struct Pace {
  bool shared = false;  ///< All sides at once, on one core.
  bool pinned = false;  ///< Whatever waits or uses threads keeps all its cores instead.
  bool alone = false;   ///< No other case may be in the launch.
  int repetitions = 1;
  std::optional<Seconds> sample_time;  ///< Of each repetition.
};

using Sightings = std::span<Sighting* const>;

/// Chooses one case's schedule and sample lengths from its solo runs, and revises them as rounds come in.
class Pacing {
 public:
  virtual ~Pacing() = default;

  virtual Pace pace(Depth depth) const = 0;

  /// Reduces each live side's sighting to the values that count, all read by the same clock, and learns from
  /// them. Returns false if the round does not count, because the case starts again at another pace.
  virtual bool observe(Sightings sides, Depth depth, bool alone) = 0;

  /// Never shares a core again, for this reason.
  void forbid_sharing(const std::string& reason);

  /// How many times longer the first side takes in quick rounds than it does alone.
  double inflation() const { return inflation_of(0); }

 protected:
  /// `solo` rules out sharing a launch or a core.
  Pacing(const Bench& bench, Subject& subject, Case& progress, bool solo);

  bool shares() const { return subject_.schedule == Schedule::shared; }
  bool sharing_asked() const { return bench_.job.policy.schedule == Schedule::shared; }
  bool may_share() const { return obstacle_.empty(); }

  /// Restarts the case if this changes its schedule.
  void set_schedule(Schedule schedule, const std::string& reason);

  /// Rules out sharing unless the sides are single-threaded, busy and small enough, or the user asked for it.
  void check_fit_to_share(Sightings sides);

  /// Compares times on a shared core with times alone, which gives the case's dilution.
  void track_inflation(Sightings sides, bool shared);

  /// The median of the first few times, in nanoseconds, of the side at this place among the live ones.
  std::optional<double> typical_time(std::size_t place, bool shared) const;

  void forget_times() { times_.clear(); }

  const Bench& bench_;
  Subject& subject_;
  Case& progress_;
  bool solo_;

 private:
  struct Times {
    std::vector<double> alone;
    std::vector<double> shared;
  };

  double inflation_of(std::size_t place) const;

  std::string obstacle_;
  std::vector<Times> times_;
};

// Each takes the solo runs of the case's live sides.
std::unique_ptr<Pacing> pace_process(const Bench& bench, Subject& subject, Case& progress, bool solo,
                                     Sightings first);
std::unique_ptr<Pacing> pace_harness(const Bench& bench, Subject& subject, Case& progress, bool solo,
                                     Sightings first);

}  // namespace tandem
