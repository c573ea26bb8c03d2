// Google Benchmark cases with costly set-up. BM_Hash does STEPS steps in each iteration; the rest never
// change.
#include <benchmark/benchmark.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace {

long steps() {
  const char* text = std::getenv("STEPS");
  return text != nullptr ? std::atol(text) : 1000;
}

[[gnu::noinline]] void hash_steps(long count) {
  unsigned hash = 1;
  for (long i = 0; i < count; ++i) {
    hash = hash * 31 + 7;
    benchmark::DoNotOptimize(hash);
  }
}

[[gnu::noinline]] void set_up() {
  for (int i = 0; i < 200000; ++i) {
    benchmark::DoNotOptimize(i);
  }
}

void BM_Hash(benchmark::State& state) {
  const long count = steps();
  set_up();
  for ([[maybe_unused]] auto iteration : state) {
    hash_steps(count);
  }
  state.SetItemsProcessed(state.iterations());
  state.counters["steps"] = static_cast<double>(count);
  state.counters["keys_per_second"] = 1e6 / static_cast<double>(count);
}
BENCHMARK(BM_Hash);

void BM_Steady(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    hash_steps(1000);
  }
}
BENCHMARK(BM_Steady);
BENCHMARK(BM_Steady)->Threads(2);

void BM_Pages(benchmark::State& state) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t size = static_cast<std::size_t>(steps()) * page;
  for ([[maybe_unused]] auto iteration : state) {
    auto* memory =
        static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (std::size_t at = 0; at < size; at += page) {
      memory[at] = 1;
    }
    munmap(memory, size);
  }
}
BENCHMARK(BM_Pages);

}  // namespace

BENCHMARK_MAIN();
