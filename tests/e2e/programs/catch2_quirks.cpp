// A test case that skips, and names that depend on the random seed. It needs Catch2 v3.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <string>

TEST_CASE("partly") {
  SECTION("works") {
    BENCHMARK("seed") { return Catch::getSeed(); };
  }
  SECTION("skips") { SKIP("not here"); }
}

TEST_CASE("seeded") {
  BENCHMARK(std::to_string(Catch::getSeed())) { return Catch::getSeed(); };
}
#endif
