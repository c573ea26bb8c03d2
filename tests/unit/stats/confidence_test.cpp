#include "stats/confidence.hpp"

#include <boost/test/unit_test.hpp>

#include "stats/estimate.hpp"
#include "support/simulation.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(confidence)

BOOST_AUTO_TEST_CASE(multipliers_match_known_values, *boost::unit_test::tolerance(1e-3)) {
  BOOST_TEST(sequence_multiplier(5, 0.05) / std::sqrt(5) == 2.396);
  BOOST_TEST(sequence_multiplier(10, 0.05) / std::sqrt(10) == 1.256);
  BOOST_TEST(sequence_multiplier(30, 0.05) / std::sqrt(30) == 0.651);
  BOOST_TEST(fixed_multiplier(10, 0.05) == 2.262);
  BOOST_TEST(std::isinf(sequence_multiplier(5, 1e-5)));
}

BOOST_AUTO_TEST_CASE(the_sequence_survives_a_look_after_every_value_and_students_t_does_not) {
  constexpr int runs = 200;
  simulation::Random random(1);
  std::vector<double> student;
  for (int count = 0; count <= 100; ++count) {
    student.push_back(fixed_multiplier(count, 0.05));
  }
  int sequence_misses = 0;
  int student_misses = 0;
  for (int run = 0; run < runs; ++run) {
    std::vector<double> values{random.normal()};
    bool sequence_missed = false;
    bool student_missed = false;
    while (values.size() < 100) {
      values.push_back(random.normal());
      const Estimate mean = mean_estimate(values);
      const double t = std::abs(mean.centre) / mean.standard_error;
      sequence_missed |= t > sequence_multiplier(mean.count, 0.05);
      student_missed |= t > student[values.size()];
    }
    sequence_misses += sequence_missed ? 1 : 0;
    student_misses += student_missed ? 1 : 0;
  }
  BOOST_TEST(sequence_misses <= runs / 20);
  BOOST_TEST(student_misses > runs / 5);
}

BOOST_AUTO_TEST_CASE(betting_on_a_fair_coin_rarely_gets_rich) {
  simulation::Random random(2);
  int rich = 0;
  for (int run = 0; run < 400; ++run) {
    std::vector<double> values;
    while (values.size() < 40 && evidence_above(values, 0, 1) < 20) {
      values.push_back(random.chance(0.5) ? 5 : -5);
    }
    rich += evidence_above(values, 0, 1) >= 20 ? 1 : 0;
  }
  BOOST_TEST(rich <= 400 / 20);
  BOOST_TEST(evidence_above(std::vector<double>(10, 5), 0, 1) > 500);
}

BOOST_AUTO_TEST_CASE(trimming_ignores_the_outer_fifths, *boost::unit_test::tolerance(1e-9)) {
  const Estimate estimate = trimmed_estimate({-900, 1, 2, 3, 4, 5, 6, 7, 8, 900});
  BOOST_TEST(estimate.centre == 4.5);
  BOOST_TEST(estimate.count == 6);
  BOOST_TEST(estimate.standard_error == std::sqrt(42.5 / 30));
  BOOST_TEST(median({4, 1, 3, 2}) == 2.5);
}

BOOST_AUTO_TEST_SUITE_END()
