#include <boost/test/unit_test.hpp>

#include "support/simulation.hpp"

using namespace tandem;

namespace {

/// No case meets a change, but case 0 is slower by this share. `noise` is the deviation of each run.
fake::Suite untouched_suite(std::size_t cases, double slower, double noise, std::uint64_t seed = 1) {
  fake::Suite suite(cases, [=, random = simulation::Random(seed)](const fake::Run& run) mutable {
    return 100 * (run.index == 0 && run.side == 1 ? 1 + slower : 1) * (1 + noise * random.normal());
  });
  for (std::size_t index = 0; index < cases; ++index) {
    suite.untouched.insert(index);
  }
  return suite;
}

std::set<std::string> launched_in(const fake::Suite& suite) {
  std::set<std::string> names;
  for (const Batch& batch : suite.batches) {
    names.insert(batch.selectors.begin(), batch.selectors.end());
  }
  return names;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(survey_look)

BOOST_AUTO_TEST_CASE(a_calm_survey_clears_the_cases_that_read_alike_and_meet_no_change) {
  fake::Suite suite = untouched_suite(60, 0.1, 0.001);
  suite.untouched.erase(1);
  const Findings found = suite.run();
  BOOST_TEST((launched_in(suite) == std::set<std::string>{"0", "1"}));
  BOOST_TEST((found.cases.at("0").series[0].judgement.verdict == Verdict::regressed));
  const CaseFindings& cleared = found.cases.at("2");
  BOOST_TEST((cleared.series[0].quick.size() == 1 && passes_brief_look(cleared.series[0])));
  BOOST_TEST((cleared.schedule == Schedule::turns && cleared.notes.empty()));
}

BOOST_AUTO_TEST_CASE(it_clears_none_if_it_is_noisy_or_small_or_lacks_what_was_asked_for) {
  std::vector suites{untouched_suite(60, 0, 0.04), untouched_suite(30, 0, 0.001)};
  suites.emplace_back(untouched_suite(60, 0, 0.001)).given.has_riders = true;
  suites.emplace_back(untouched_suite(60, 0, 0.001)).given.policy.rounds = 2;
  suites.emplace_back(untouched_suite(60, 0, 0.001)).given.policy.schedule = Schedule::lockstep;
  for (fake::Suite& suite : suites) {
    suite.run();
    BOOST_TEST(launched_in(suite).size() == suite.untouched.size());
  }
}

BOOST_AUTO_TEST_CASE(it_seldom_clears_a_slowdown_at_the_threshold_whatever_the_noise) {
  constexpr int runs = 300;
  for (const double noise : {0.01, 0.015, 0.02, 0.03}) {
    int cleared = 0;
    for (int seed = 0; seed < runs; ++seed) {
      fake::Suite suite = untouched_suite(40, 0.05, noise, static_cast<std::uint64_t>(seed));
      suite.rounds_left = 0;
      cleared += suite.run().cases.at("0").schedule == Schedule::turns ? 1 : 0;
    }
    BOOST_TEST(cleared <= runs / 20, "noise " << noise << " let " << cleared << " through");
  }
}

BOOST_AUTO_TEST_CASE(a_time_that_may_show_breakpoints_is_no_slowdown_when_no_round_fits) {
  for (const bool is_traced : {false, true}) {
    fake::Suite suite = untouched_suite(1, 100, 0);
    suite.untouched.clear();
    suite.rounds_left = 0;
    suite.amend = [&](std::size_t, Sighting& sighting) { sighting.may_show_breakpoints = is_traced; };
    BOOST_TEST(suite.run().cases.at("0").series.empty() == is_traced);
  }
}

BOOST_AUTO_TEST_SUITE_END()
