#pragma once

#include <cmath>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "support/fake_suite.hpp"

/// Drives the real scheduler with seeded noise, for the calibration and for its quick version in the
/// tests.
namespace tandem::simulation {

/// Distributions are written out, because the standard ones differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::mt19937_64 engine_;
};

/// One case's machine: what it reports for a run that truly takes `time`, and that is second in its round or
/// not.
using Clock = std::function<double(Random&, double time, bool second)>;

struct Noise {
  std::string name;
  Clock clock;  ///< Copied for each case, with its state.
};

inline std::vector<Noise> synthetic_noises() {
  return {
      {"normal", [](Random& r, double t, bool) { return t * (1 + 0.03 * r.normal()); }},
      {"log-normal", [](Random& r, double t, bool) { return t * (1 + 0.03 * std::exp(r.normal())); }},
      {"heavy-tailed",
       [](Random& r, double t, bool) { return t * (1 + 0.01 * std::pow(r.uniform(), -0.7)); }},
      {"two-mode",
       [](Random& r, double t, bool) {
         const double mode = r.chance(0.2) ? 1.3 : 1;
         return t * mode * (1 + 0.005 * r.normal());
       }},
      {"drifting",
       [level = 0.0](Random& r, double t, bool) mutable {
         level += 0.004 + 0.01 * r.normal();
         return t * std::exp(level + 0.02 * r.normal());
       }},
      {"bursty",
       [burst = false](Random& r, double t, bool) mutable {
         burst = r.chance(burst ? 0.85 : 0.04);
         const double slowdown = burst ? 1.3 + 0.4 * r.uniform() : 1;
         return t * slowdown * (1 + 0.01 * r.normal());
       }},
      {"autocorrelated",
       [level = 0.0](Random& r, double t, bool) mutable {
         level = 0.9 * level + 0.04 * r.normal();
         return t * std::exp(level);
       }},
      {"second-runs-slower",
       [](Random& r, double t, bool second) { return t * (second ? 1.06 : 1) * (1 + 0.01 * r.normal()); }},
      {"coarse-timer", [](Random& r, double t, bool) { return 6 * std::floor(t / 6 + r.uniform()); }},
  };
}

/// So little that a verdict takes no more rounds than it needs to see a slow run.
inline Noise calm_noise() {
  return {"calm", [](Random& r, double t, bool) { return t * (1 + 0.01 * r.normal()); }};
}

/// Replays recorded times of identical runs, one number a line, from a random round on.
inline Noise replayed_noise(const fs::path& trace) {
  std::vector<double> times;
  std::ifstream in(trace);
  for (double time = 0; in >> time;) {
    times.push_back(time);
  }
  const auto shared = std::make_shared<const std::vector<double>>(std::move(times));
  return {trace.stem().generic_string(), [shared, next = std::size_t{0}](Random& r, double t, bool) mutable {
            next = next != 0
                       ? next
                       : 2 + 2 * static_cast<std::size_t>(r.uniform() * static_cast<double>(shared->size()));
            return t * shared->at(next++ % shared->size());
          }};
}

struct Scenario {
  Noise noise;
  int cases = 1;
  double change = 0;  ///< True for every case.
  double threshold = 0.05;
  int budget_rounds = 600;  ///< For each case, on average.
  /// In lockstep, with its checks and confirmations. The shortest slices add this share of the old side's
  /// time to both sides. Absent takes turns, as a program whose output is read does.
  std::optional<double> slices_add;
  /// The deviation of each side's time from one layout to the next, as a logarithm. With 0 it has no layouts.
  double layout_noise = 0;
};

/// One run in five of the new side takes twice as long. A tiny true change lets the clock tell the sides
/// apart.
inline Scenario one_slow_run_in_five(bool in_lockstep = false, bool has_layouts = false) {
  const Clock clock = [](Random& r, double time, bool) {
    const double slowdown = time > 100 + 1e-8 && r.chance(0.2) ? 2 : 1;
    return time * slowdown * (1 + 0.01 * r.normal());
  };
  return {.noise = {"slow fifth", clock},
          .change = 1e-9,
          .slices_add = in_lockstep ? std::optional(0.0) : std::nullopt,
          .layout_noise = has_layouts ? 1e-12 : 0};
}

inline Findings run_scenario(const Scenario& scenario, std::uint64_t seed) {
  // The factor by which a layout changes a case's time on one side, by case, side and layout.
  std::map<std::tuple<std::size_t, std::size_t, int>, double> layouts;
  Random random(~seed);
  std::vector<Clock> clocks(static_cast<std::size_t>(scenario.cases), scenario.noise.clock);
  const auto luck = [&](const fake::Run& run) {
    const auto [known, is_new] = layouts.try_emplace({run.index, run.side, run.pace.layout}, 1);
    if (is_new && scenario.layout_noise > 0) {
      known->second = std::exp(scenario.layout_noise * random.normal());
    }
    return known->second;
  };
  fake::Suite suite(clocks.size(), [&](const fake::Run& run) {
    const double added = run.pace.schedule == Schedule::lockstep && run.pace.slice < Seconds(0.001)
                             ? 100 * scenario.slices_add.value_or(0) * (Seconds(200e-6) / run.pace.slice)
                             : 0;
    const double time = (run.side == 0 ? 100 : 100 * (1 + scenario.change)) * luck(run);
    return clocks[run.index](random, time + added, run.is_second);
  });
  suite.given.layouts = scenario.layout_noise > 0 ? default_layouts : 0;
  suite.given.policy.threshold = scenario.threshold;
  suite.given.policy.seed = seed;
  suite.rounds_left = scenario.budget_rounds * scenario.cases;
  if (!scenario.slices_add) {
    suite.given.traits = {};
    suite.given.why_no_lockstep = "the harness is not known";
  }
  return suite.run();
}

struct Tally {
  int runs = 0;
  int red_runs = 0;  ///< With at least one regression.
  int cases = 0;
  int unchanged = 0;
  int regressed = 0;
  int covered = 0;  ///< The final interval holds the true change.
  double rounds = 0;
};

inline void simulate(const Scenario& scenario, int runs, std::uint64_t seed, Tally& tally) {
  tally.runs += runs;
  for (int run = 0; run < runs; ++run, ++seed) {
    const int regressed_before = tally.regressed;
    for (const auto& [name, found] : run_scenario(scenario, seed).cases) {
      const Series series = found.series.empty() ? Series() : found.series[0];
      const Judgement& judged = series.judgement;
      const Interval interval = judged.interval.value_or(Interval{-1, 1e9});
      ++tally.cases;
      tally.unchanged += judged.verdict == Verdict::unchanged ? 1 : 0;
      tally.regressed += judged.verdict == Verdict::regressed ? 1 : 0;
      tally.covered += interval.low <= scenario.change && scenario.change <= interval.high ? 1 : 0;
      tally.rounds +=
          static_cast<double>(series.quick.size() + series.thorough.size() + series.layouts.size());
    }
    tally.red_runs += tally.regressed > regressed_before ? 1 : 0;
  }
}

inline Tally simulate(const Scenario& scenario, int runs, std::uint64_t seed) {
  Tally tally;
  simulate(scenario, runs, seed, tally);
  return tally;
}

}  // namespace tandem::simulation
