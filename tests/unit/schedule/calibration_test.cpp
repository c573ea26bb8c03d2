// The quick version of tests/calibration.
#include <boost/test/unit_test.hpp>

#include "support/simulation.hpp"

using namespace tandem::simulation;

namespace {

std::vector<Noise> all_noises() {
  auto noises = synthetic_noises();
  for (const auto& trace : tandem::fs::directory_iterator("traces")) {
    noises.push_back(replayed_noise(trace));
  }
  return noises;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(calibration)

BOOST_AUTO_TEST_CASE(the_promises_hold_under_every_noise) {
  for (const auto& noise : all_noises()) {
    for (const auto slices_add : {std::optional<double>(), std::optional(0.3)}) {
      BOOST_TEST_CONTEXT(noise.name << (slices_add ? " in lockstep" : " in turns")) {
        BOOST_TEST(simulate({noise, 1, 0.025, 0.05, 60, slices_add}, 100, 1).red_runs <= 1);
        BOOST_TEST(simulate({noise, 1, 0.05, 0.05, 60, slices_add}, 100, 1).unchanged <= 5);
        BOOST_TEST(simulate({noise, 1, 0.1, 0.05, 1000, slices_add}, 20, 1).regressed >= 19);
        const Tally calm = simulate({noise, 20, 0, 0.05, 1000, slices_add}, 1, 1);
        BOOST_TEST(calm.red_runs == 0);
        BOOST_TEST(calm.unchanged >= 19);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_layout_raises_no_alarm_and_hides_no_slowdown_in_a_suite) {
  const Noise noise = synthetic_noises()[1];
  for (const auto slices_add : {std::optional<double>(), std::optional(0.3)}) {
    BOOST_TEST(simulate({noise, 1, 0.025, 0.05, 1000, slices_add, 0.035}, 200, 1).red_runs <= 2);
    BOOST_TEST(simulate({noise, 100, 0, 0.05, 1000, slices_add, 0.035}, 1, 1).red_runs == 0);
    BOOST_TEST(simulate({noise, 1, 0.2, 0.05, 1000, slices_add, 0.035}, 100, 1).regressed >= 97);
    BOOST_TEST(simulate({noise, 20, 0.05, 0.05, 1000, slices_add, 0.035}, 3, 1).unchanged <= 3);
  }
  // A lone case is the hardest, since no other moves when luck cancels its slowdown.
  BOOST_TEST(simulate({noise, 1, 0.05, 0.05, 600, 0.3, 0.035}, 1000, 1).unchanged <= 50);
  BOOST_TEST(simulate({calm_noise(), 1, 0.05, 0.05, 600, 0.3, 0.035}, 500, 1).unchanged <= 25);
}

BOOST_AUTO_TEST_CASE(noise_is_not_taken_for_a_plain_slowdown_in_a_few_rounds) {
  for (const auto& noise : all_noises()) {
    for (const int rounds : {1, 2, 4}) {
      BOOST_TEST_CONTEXT(noise.name << " in " << rounds) {
        BOOST_TEST(simulate({noise, 1, 0.025, 0.05, rounds}, 300, 1).red_runs <= 3);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(five_hundred_cases_raise_no_alarm_and_their_intervals_cover) {
  const Tally tally = simulate({synthetic_noises()[1], 500, 0}, 1, 1);
  BOOST_TEST(tally.regressed == 0);
  BOOST_TEST(tally.unchanged == 500);
  BOOST_TEST(tally.covered >= 475);
}

BOOST_AUTO_TEST_CASE(one_slow_run_in_five_is_seldom_called_unchanged) {
  const Tally tally = simulate(one_slow_run_in_five(), 800, 1);
  BOOST_TEST(tally.unchanged <= 40);
  BOOST_TEST(tally.regressed >= 740);
  // Lockstep starts again at another pace when it meets such noise, and must not forget it.
  for (const bool has_layouts : {false, true}) {
    BOOST_TEST(simulate(one_slow_run_in_five(true, has_layouts), 400, 1).unchanged <= 40);
  }
}

BOOST_AUTO_TEST_SUITE_END()
