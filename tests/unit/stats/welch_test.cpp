#include "stats/welch.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <vector>

using namespace tandem;

BOOST_AUTO_TEST_SUITE(welch)

BOOST_AUTO_TEST_CASE(matches_a_table_of_t) {
  // Equal sizes and deviations give 2(n - 1) degrees of freedom, and t(0.975, 14) is 2.144787.
  const auto bounds = welch_interval({10, 2, 8}, {13, 2, 8}, 0.05);
  BOOST_TEST(bounds.high - 3 == 2.144787, boost::test_tools::tolerance(1e-6));
  // One constant sample leaves the other's n - 1, and t(0.975, 3) is 3.182446.
  BOOST_TEST(welch_interval({0, 0, 50}, {0, 2, 4}, 0.05).low == -3.182446,
             boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(covers_the_truth_when_the_small_sample_is_the_noisy_one) {
  std::mt19937_64 random(5);
  const auto draw = [&](std::size_t count, double mean, double deviation) {
    std::vector<double> values(count);
    for (double& value : values) {
      value = std::normal_distribution(mean, deviation)(random);
    }
    return summarise(values);
  };
  constexpr int trials = 3000;
  int misses = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Summary first = draw(20, 100, 1);
    const auto bounds = welch_interval(first, draw(5, 107, 6), 0.05);
    misses += bounds.low > 7 || bounds.high < 7 ? 1 : 0;
  }
  BOOST_TEST(misses > 0.035 * trials);
  BOOST_TEST(misses < 0.065 * trials);
}

BOOST_AUTO_TEST_CASE(equal_values_give_a_point) {
  const std::vector values(7, 0.1);
  const auto bounds = welch_interval(summarise(values), summarise(values), 0.05);
  BOOST_TEST((bounds.low == 0 && bounds.high == 0));
}

BOOST_AUTO_TEST_SUITE_END()
