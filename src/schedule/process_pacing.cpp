#include "schedule/pacing.hpp"

namespace tandem {
namespace {

/// Shorter runs span too few of the kernel's time slices to meet the same noise.
constexpr Seconds shortest_shared_run{0.02};

std::string obstacle_to_sharing(const Circumstances& given, Sightings first) {
  if (!given.why_no_sharing.empty() || given.policy.schedule == Schedule::shared) {
    return given.why_no_sharing;
  }
  if (!every_side(first, is_single_threaded)) {
    return describe_trouble(Trouble::threads);
  }
  if (!every_side(first, [](const Usage& u) { return is_cpu_bound(u) || *u.cpu > 0.9 * busy_time(u); })) {
    return describe_trouble(Trouble::waits);
  }
  if (!every_side(first, [](const Usage& u) { return u.cpu >= shortest_shared_run; })) {
    return "a run is too short to share a core";
  }
  return obstacle_in_memory(given, first);
}

/// A whole program shares a core if it can, and solo runs check the verdict.
class ProcessPacing : public Pacing {
 public:
  ProcessPacing(const Circumstances& given, Sightings first)
      : given_(given), obstacle_(obstacle_to_sharing(given, first)) {
    fits_in_cache_ =
        every_side(first, [&](const Usage& u) { return u.max_rss_bytes < given.shared_cache_bytes; });
    learn(first, false, false);
  }

  Pace pace(RoundKind kind) const override {
    const bool shared = shares() && kind == RoundKind::quick;
    return {.schedule = shared ? Schedule::shared : Schedule::turns,
            .pinned = cpu_bound_,
            // More than two copies of a program run only where the user asks for that.
            .parallel = shared && given_.policy.jobs && fits_in_cache_,
            .company = Company::none};
  }

  Decision observe(Sightings sides, RoundKind kind, const Pace& used) override {
    learn(sides, used.schedule == Schedule::shared, kind == RoundKind::quick);
    return {};
  }

  Decision suffer(Trouble trouble) override {
    obstacle_ = describe_trouble(trouble);
    return {Decision::Action::restart};
  }

  Terms terms() const override {
    const double dilution = shares() ? inflation_.worst() : 1;
    // The more the sides disturb each other's cache, the less a shared round says about running alone.
    return {.checks = !shares() || is_asked() ? 0 : dilution > 1.2 ? 3 : 1, .dilution = dilution};
  }

  std::string reason() const override {
    return !shares()    ? obstacle_
           : is_asked() ? "a shared core was asked for"
                        : "it is long, single-threaded, CPU-bound and writes nothing";
  }

  double inflation() const override { return shares() ? inflation_.of(0) : 1; }

 private:
  bool shares() const { return obstacle_.empty(); }
  bool is_asked() const { return given_.policy.schedule == Schedule::shared; }

  void learn(Sightings sides, bool shared, bool trust_cpu) {
    cpu_bound_ = every_side(sides, is_cpu_bound);
    choose_process_clock(sides, trust_cpu, shared);
    inflation_.add(sides, shared ? Depth::quick : Depth::thorough);
  }

  const Circumstances& given_;
  std::string obstacle_;
  Inflation inflation_;
  bool cpu_bound_ = false;
  bool fits_in_cache_ = false;
};

}  // namespace

std::unique_ptr<Pacing> pace_process(const Circumstances& given, Sightings first) {
  return std::make_unique<ProcessPacing>(given, first);
}

}  // namespace tandem
