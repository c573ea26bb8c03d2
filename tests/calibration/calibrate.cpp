// Measures the method's promises under every kind of noise. Usage: calibrate TRACE_FOLDER [PERCENT_OF_RUNS]
#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "support/simulation.hpp"

namespace {

using namespace tandem::simulation;

double percent(int part, int whole) { return 100.0 * part / whole; }

/// Prints one table row, and returns whether the promises hold in it.
bool calibrate(const Noise& noise, int cases, int runs) {
  const auto at = [&](double change, int count) {
    return simulate({noise, cases, change}, std::max(count, 1), 1000);
  };
  const Tally none = at(0, runs);
  const Tally half = at(0.025, runs);
  const Tally limit = at(0.05, runs / (cases == 1 ? 1 : 10));
  const Tally twice = at(0.1, runs / (cases == 1 ? 1 : 10));
  const double missed = percent(limit.unchanged, limit.cases);
  const double coverage =
      std::min({percent(none.covered, none.cases), percent(half.covered, half.cases),
                percent(limit.covered, limit.cases), percent(twice.covered, twice.cases)});
  fmt::print("| {} | {} | {} | {} | {} | {:.1f}% | {:.1f}% | {:.0f} | {:.0f} |\n", noise.name, cases, runs,
             none.red_runs, half.red_runs, missed, coverage, none.rounds / none.cases,
             twice.rounds / twice.cases);
  std::fflush(stdout);
  return percent(std::max(none.red_runs, half.red_runs), runs) <= 1 && missed <= 5;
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
      "| Noise | Cases | Runs | Red at 0 | Red at T/2 | Missed at T | Least coverage | Rounds at 0 | Rounds "
      "at 2T |\n");
  fmt::print("|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  bool kept = true;
  for (const auto& noise : noises) {
    for (const auto& [cases, runs] : {std::pair{1, 2000}, {20, 200}, {500, 20}}) {
      kept = calibrate(noise, cases, std::max(runs * share / 100, 1)) && kept;
    }
  }
  const Tally fifth = simulate(one_slow_run_in_five(), 5000, 1000);
  fmt::print("\nOne run in five twice as slow: {:.1f}% regressed, {:.1f}% unchanged.\n",
             percent(fifth.regressed, fifth.cases), percent(fifth.unchanged, fifth.cases));
  fmt::print("\n{}\n", kept ? "Every promise holds." : "A promise is broken.");
  return kept ? 0 : 1;
}
