// Uses of Google Benchmark that a driver can get wrong. SCALE multiplies the work.
#include <benchmark/benchmark.h>

#include <cstdlib>

namespace {

int scale() {
  const char* given = std::getenv("SCALE");
  return given == nullptr ? 1 : std::atoi(given);
}

void spin(benchmark::State& state) {
  const int steps = 1000 * scale();
  while (state.KeepRunning()) {
    for (int step = 0; step < steps; ++step) {
      benchmark::ClobberMemory();
    }
  }
}

void manual(benchmark::State& state) {
  while (state.KeepRunning()) {
    state.SetIterationTime(1e-3 * scale());
  }
  state.counters["balance"] = -100.0 / scale();
}

void family(benchmark::State& state) {
  if (state.range(0) > 2) {
    state.SkipWithError("too large");
  }
  spin(state);
  state.SetComplexityN(state.range(0));
}

}  // namespace

BENCHMARK(spin)->Name("summary")->ReportAggregatesOnly();
BENCHMARK(spin)->Name("repeated")->Repetitions(3)->ReportAggregatesOnly();
BENCHMARK(spin)->Name("plain");
BENCHMARK(manual)->UseManualTime();
BENCHMARK(family)->DenseRange(1, 4)->Complexity();

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::ConsoleReporter display;
  benchmark::JSONReporter file;
  benchmark::RunSpecifiedBenchmarks(&display, &file);
}
