// Measures the method's promises under every kind of noise. Usage: calibrate TRACE_FOLDER [PERCENT_OF_RUNS]
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/simulation.hpp"

namespace {

using namespace tandem::simulation;

double percent(int part, int whole) { return 100.0 * part / whole; }

/// Prints one table row, and returns whether the promises hold in it. An undecided case is no success.
bool calibrate(const Noise& noise, std::optional<double> slices_add, double layout_noise, int share) {
  Tally none;
  Tally half;
  Tally twice;
  double missed = 0;
  for (const auto& [cases, runs] : {std::pair{1, 1000}, {20, 100}, {500, 4}}) {
    const auto add = [&, count = cases](Tally& tally, double change, int wanted) {
      simulate({noise, count, change, 0.05, 600, slices_add, layout_noise}, std::max(wanted * share / 100, 1),
               1000, tally);
    };
    add(none, 0, runs);
    add(half, 0.025, runs);
    Tally limit;
    add(limit, 0.05, cases == 1 ? 2 * runs : runs / 4);
    missed = std::max(missed, percent(limit.unchanged, limit.cases));
    add(twice, 0.1, runs / (cases == 1 ? 1 : 4));
  }
  const double cleared = percent(none.unchanged, none.cases);
  const double caught = percent(twice.regressed, twice.cases);
  fmt::print("| {} | {} | {} | {} | {:.1f}% | {:.1f}% | {:.1f}% | {:.1f}% | {:.0f} | {:.0f} |\n",
             layout_noise > 0 ? fmt::format("{}, layouts {:g}%", noise.name, 100 * layout_noise) : noise.name,
             slices_add ? "lockstep" : "turns", none.red_runs, half.red_runs, missed, cleared, caught,
             percent(twice.covered, twice.cases), none.rounds / none.cases, twice.rounds / twice.cases);
  std::fflush(stdout);
  return percent(std::max(none.red_runs, half.red_runs), none.runs) <= 1 && missed <= 5 && cleared >= 95 &&
         caught >= 95;
}

}  // namespace

int main(int argc, char** argv) {
  auto noises = synthetic_noises();
  for (const auto& trace :
       std::set<tandem::fs::path>(tandem::fs::directory_iterator(argc > 1 ? argv[1] : "."), {})) {
    noises.push_back(replayed_noise(trace));
  }
  const int share = argc > 2 ? std::atoi(argv[2]) : 100;
  fmt::print(
      "| Noise | Schedule | Red at 0 | Red at T/2 | Missed at T | Unchanged at 0 | Regressed at 2T "
      "| Coverage at 2T | Rounds at 0 | Rounds at 2T |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  bool kept = true;
  for (const double layout_noise : {0.01, 0.035}) {
    for (const auto slices_add : {std::optional<double>(), std::optional(0.3)}) {
      kept = calibrate(noises[1], slices_add, layout_noise, share) && kept;
    }
    kept = calibrate(calm_noise(), 0.3, layout_noise, share) && kept;
  }
  for (const auto& noise : noises) {
    for (const auto slices_add : {std::optional<double>(), std::optional(0.3)}) {
      kept = calibrate(noise, slices_add, 0, share) && kept;
    }
  }
  for (const auto& [name, in_lockstep, has_layouts] : {std::tuple{"in turns", false, false},
                                                       {"in lockstep", true, false},
                                                       {"in lockstep with layouts", true, true}}) {
    const Tally fifth = simulate(one_slow_run_in_five(in_lockstep, has_layouts), 5000, 1000);
    fmt::print("\nOne run in five twice as slow, {}: {:.1f}% regressed, {:.1f}% unchanged.\n", name,
               percent(fifth.regressed, fifth.cases), percent(fifth.unchanged, fifth.cases));
  }
  fmt::print("\n{}\n", kept ? "Every promise holds." : "A promise is broken.");
  return kept ? 0 : 1;
}
