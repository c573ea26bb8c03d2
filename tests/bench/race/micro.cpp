// The workloads as Google Benchmark cases. RACE_CASES=N registers N small ones instead, to measure scaling.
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
  const auto all = race::workloads();
  if (const char* count = std::getenv("RACE_CASES")) {
    for (int i = 0; i < std::atoi(count); ++i) {
      add("hash/" + std::to_string(i), {"", race::hashing, 50, 0});
    }
  } else {
    for (const auto& workload : all) {
      add(workload.name, workload);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
