#include <benchmark/benchmark.h>

#include "index.hpp"

namespace {

std::string log_line(int number) {
  return "GET /orders/" + std::to_string(number) + " status " + (number % 7 == 0 ? "404" : "200");
}

textindex::Index index_of(int lines) {
  textindex::Index index;
  for (int number = 0; number < lines; ++number) {
    index.add(log_line(number));
  }
  return index;
}

void BM_SplitWords(benchmark::State& state) {
  const auto line = log_line(1234);
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(textindex::split_words(line));
  }
}
BENCHMARK(BM_SplitWords);

void BM_Add(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(index_of(100));
  }
}
BENCHMARK(BM_Add);

void BM_Search(benchmark::State& state) {
  static const auto index = index_of(10000);
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(index.search("get orders 1234"));
  }
}
BENCHMARK(BM_Search);

}  // namespace
