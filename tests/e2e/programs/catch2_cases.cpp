// Catch2 benchmarks with awkward names and endings, for version 2 or 3. One does SCALE times the work.
#ifdef WITH_CATCH2_V3
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

namespace {

unsigned spin(long steps) {
  volatile unsigned state = 1;
  for (long i = 0; i < steps; ++i) {
    state = state * 3 + 1;
  }
  return state;
}

}  // namespace

TEST_CASE("odd, \"name\" [x] ~ a\\b", "[!benchmark][odd]") {
  const char* scale = std::getenv("SCALE");
  const long steps = 2000 * (scale == nullptr ? 1 : std::strtol(scale, nullptr, 10));
  SECTION("small") {
    BENCHMARK("spin") { return spin(steps); };
  }
}

TEST_CASE("twins", "[plain]") {
  BENCHMARK("spin") { return spin(1000); };
  BENCHMARK("spin") { return spin(2000); };
}

TEST_CASE("an ordinary test") { CHECK(spin(1) == 4); }

TEST_CASE("known", "[.][known]") {
  BENCHMARK("100 us of CPU time") {
    const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10'000;
    while (std::clock() < end) {
    }
  };
  BENCHMARK("100 us on the steady clock") {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (std::chrono::steady_clock::now() < end) {
    }
  };
}

TEST_CASE("throws", "[.][broken]") {
  BENCHMARK("spin") { throw std::runtime_error("no input"); };
}
