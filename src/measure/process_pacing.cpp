#include "measure/activity.hpp"
#include "measure/pacing.hpp"

namespace tandem {
namespace {

/// Shorter runs span too few of the kernel's time slices to meet the same noise.
constexpr Seconds shortest_shared_run{0.02};

/// A whole program shares a core if it can, and solo runs check the verdict.
class ProcessPacing : public Pacing {
 public:
  ProcessPacing(const Bench& bench, Subject& subject, Case& progress, bool solo, Sightings first)
      : Pacing(bench, subject, progress, solo) {
    check_fit_to_share(first);
    if (!sharing_asked() && !every_side(first, [](const Usage& u) { return u.cpu >= shortest_shared_run; })) {
      forbid_sharing("a run is too short to share a core");
    }
    if (may_share()) {
      set_schedule(Schedule::shared, sharing_asked()
                                         ? "a shared core was asked for"
                                         : "it is long, single-threaded, CPU-bound and writes nothing");
    }
    learn(first, false, false);
  }

  Pace pace(Depth depth) const override {
    return {.shared = shares() && depth == Depth::quick, .pinned = cpu_bound_, .alone = true};
  }

  bool observe(Sightings sides, Depth depth, bool /*alone*/) override {
    learn(sides, pace(depth).shared, depth == Depth::quick);
    return true;
  }

 private:
  void learn(Sightings sides, bool shared, bool trust_cpu) {
    cpu_bound_ = every_side(sides, is_cpu_bound);
    choose_process_clock(sides, trust_cpu, shared);
    track_inflation(sides, shared);
    // The more the sides disturb each other's cache, the less a shared round says about running alone.
    progress_.checks = !shares() || sharing_asked() ? 0 : progress_.dilution > 1.2 ? 3 : 1;
  }

  bool cpu_bound_ = false;
};

}  // namespace

std::unique_ptr<Pacing> pace_process(const Bench& bench, Subject& subject, Case& progress, bool solo,
                                     Sightings first) {
  return std::make_unique<ProcessPacing>(bench, subject, progress, solo, first);
}

}  // namespace tandem
