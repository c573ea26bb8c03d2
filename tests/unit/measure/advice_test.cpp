#include "measure/advice.hpp"

#include <boost/test/unit_test.hpp>

#include "harness/harness.hpp"
#include "support/fake_executor.hpp"

using namespace tandem;

namespace {

/// An undecided gate whose new side swings by `swing` around the old one, at a second a round.
Comparison undecided(int rounds, double swing) {
  Comparison row{.threshold = 0.05, .spent = Seconds{rounds}};
  for (int round = 0; round < rounds; ++round) {
    row.rounds.push_back({100, round % 2 == 0 ? 100 * swing : 100 / swing});
  }
  return row;
}

std::string advice_for(const std::vector<Comparison>& rows, std::vector<Case> cases = {},
                       std::optional<int> rounds = {}) {
  Job job{.name = "b", .harness = fake::printed_times()};
  job.policy.rounds = rounds;
  const Gating gating(job.policy);
  return advise_on_undecided(
      {.job = job, .gating = gating, .cases = std::move(cases), .spent = Seconds{1000}}, rows);
}

std::string threshold_in(const std::string& advice) {
  const std::size_t start = advice.find("THRESHOLD");
  BOOST_REQUIRE(start != std::string::npos);
  return advice.substr(start, advice.find('%') - start);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(advice)

BOOST_AUTO_TEST_CASE(cases_with_few_rounds_are_given_time_however_wild_they_look) {
  BOOST_TEST(advice_for({undecided(2, 9), undecided(4, 9)}) ==
             "2 comparisons are undecided; a BUDGET (--budget) of about 1100 s should settle them");
}

BOOST_AUTO_TEST_CASE(cases_with_few_rounds_do_not_raise_the_advised_threshold) {
  const Comparison noisy = undecided(400, 3);
  const std::string advice = advice_for({noisy, undecided(2, 9)});
  BOOST_TEST(threshold_in(advice) == threshold_in(advice_for({noisy})));
  BOOST_TEST(advice.find("most of them") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_case_without_a_round_costs_what_it_did_in_the_survey) {
  const SideState side{.presence = Presence::present, .first = Sighting{.cost = Seconds{30}}};
  BOOST_TEST(advice_for({undecided(0, 1)}, {{.sides = {side, side}}}) ==
             "1 comparison is undecided; a BUDGET (--budget) of about 1600 s should settle it");
}

BOOST_AUTO_TEST_CASE(one_noisy_case_does_not_choose_the_advice_for_many_that_lacked_time) {
  BOOST_TEST(advice_for({undecided(400, 3), undecided(1, 1), undecided(1, 1)}) ==
             "3 comparisons are undecided; a BUDGET (--budget) of about 1100 s should settle most of them");
}

BOOST_AUTO_TEST_CASE(too_few_fixed_rounds_are_raised_well_above_the_least) {
  BOOST_TEST(advice_for({undecided(4, 2)}, {}, 4) ==
             "1 comparison is undecided; about 10 ROUNDS (--rounds) should settle it");
}

BOOST_AUTO_TEST_CASE(a_case_that_has_had_all_its_layouts_is_not_given_more_time) {
  Comparison row = undecided(default_layouts, 1.1);
  row.as_built.emplace();
  const std::string advice = advice_for({row});
  BOOST_TEST(advice.find("LAYOUTS (--layouts) should settle it") != std::string::npos, advice);
}

BOOST_AUTO_TEST_CASE(a_gain_near_the_threshold_is_given_a_lower_one_unless_another_gate_is_open) {
  Comparison gain = undecided(8, 1.1);
  gain.as_built.emplace();
  gain.change = -0.049;
  gain.interval = {-0.074, -0.021};
  BOOST_TEST(advice_for({gain}) ==
             "1 gain is real, but may be smaller than the threshold; a THRESHOLD (--threshold) of 2.4% "
             "should settle it");
  BOOST_TEST(advice_for({gain, undecided(2, 9)}).starts_with("1 comparison is undecided"));
}

BOOST_AUTO_TEST_CASE(a_gain_that_layouts_hide_is_not_given_more_of_them) {
  Comparison gain = undecided(default_layouts, 1.1);
  gain.as_built.emplace().change = -0.08;
  gain.change = -0.042;
  gain.interval = {-0.083, 0.002};
  BOOST_TEST(advice_for({gain}).ends_with("(--layouts off) judges the programs as built"));
  gain.as_built.emplace().change = 0.08;  // that advice would turn the run red
  BOOST_TEST(advice_for({gain}).ends_with("LAYOUTS (--layouts) should settle it"));
}

BOOST_AUTO_TEST_SUITE_END()
