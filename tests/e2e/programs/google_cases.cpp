// Google Benchmark cases with awkward names and endings. They report chosen times, SCALE times over.
#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

void report(benchmark::State& state, double microseconds) {
  while (state.KeepRunning()) {
    state.SetIterationTime(microseconds / 1e6);
  }
}

template <typename Body>
auto* add(const char* name, Body body) {
  return benchmark::RegisterBenchmark(name, body)->UseManualTime();
}

}  // namespace

int main(int argc, char** argv) {
  std::puts("loading the data");
  const char* given = std::getenv("SCALE");
  const double scale = given == nullptr ? 1 : std::strtod(given, nullptr);
  add("scaled<int, (a|b)*>[0]+\\$", [=](benchmark::State& state) { report(state, 100 * scale); });
  add("twin", [](benchmark::State& state) { report(state, 200); });
  add("twin", [=](benchmark::State& state) { report(state, 300 * scale); });
  add("counted", [](benchmark::State& state) {
    report(state, 400);
    state.SetItemsProcessed(state.iterations());
    state.counters["undefined"] = NAN;
    state.counters["threads"] = 7.5;
  })->Unit(benchmark::kMillisecond);
  add("summarised", [](benchmark::State& state) { report(state, 500); })
      ->Repetitions(3)
      ->ReportAggregatesOnly();
  add("broken", [](benchmark::State& state) { state.SkipWithError("no \"input\""); });
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 1;
  }
  benchmark::RunSpecifiedBenchmarks();
}
