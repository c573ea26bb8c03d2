// The workloads as Google Benchmark cases.
#include <benchmark/benchmark.h>

#include "workloads.hpp"

namespace {

void add(const std::string& name, const race::Workload& workload) {
  const std::int64_t steps = race::planted(name, workload.steps_per_iteration);
  benchmark::RegisterBenchmark(name.c_str(),
                               [workload, steps, run = race::Steps()](benchmark::State& state) mutable {
                                 if (!run) {
                                   run = workload.set_up();
                                 }
                                 for ([[maybe_unused]] auto iteration : state) {
                                   benchmark::DoNotOptimize(run(steps));
                                 }
                               });
}

}  // namespace

int main(int argc, char** argv) {
  for (const auto& workload : race::workloads()) {
    add(workload.name, workload);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
