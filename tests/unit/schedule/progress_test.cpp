#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "support/fake_suite.hpp"

using namespace tandem;

namespace {

/// On the new side, the last case depends on its layout, and the first ones take these times. All else takes
/// 100.
fake::Suite watched(std::size_t cases, std::vector<double> times) {
  fake::Suite suite(cases, [=, runs = 0](const fake::Run& run) mutable {
    const double by_layout = run.pace.layout == 0 ? 80 : 94 + 4 * (run.pace.layout % 4);
    const double changed = run.index + 1 == cases     ? by_layout
                           : run.index < times.size() ? times[run.index]
                                                      : 100;
    return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : changed);
  });
  suite.given.layouts = default_layouts;
  suite.is_watched = true;
  return suite;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(progress)

BOOST_AUTO_TEST_CASE(a_verdict_shows_while_another_case_is_still_measured) {
  fake::Suite suite = watched(2, {60});
  const Findings found = suite.run();
  const auto first = std::ranges::find(suite.progress, 1U, &Progress::decided);
  BOOST_REQUIRE((first != suite.progress.end() && first->standings.size() == 2));
  BOOST_TEST((first->standings[0].verdict == Verdict::improved && !first->standings[1].verdict));
  BOOST_TEST((first->standings[0].change == found.cases.at("0").series[0].judgement.change));
  const Progress& nearly_last = suite.progress.at(suite.progress.size() - 2);
  BOOST_TEST(std::abs(nearly_last.standings[1].change.value_or(1)) < 0.03, "it reads over its layouts");
  BOOST_TEST((suite.progress.back().standings[1].verdict == found.cases.at("1").series[0].judgement.verdict));
}

BOOST_AUTO_TEST_CASE(a_large_suite_shows_a_few_moves_with_its_regressions_first) {
  fake::Suite suite = watched(20, {60, 60, 60, 100, 60, 60, 60, 150});
  suite.run();
  std::string names;
  for (const Standing& standing : suite.progress.back().standings) {
    names += standing.case_name;
  }
  BOOST_TEST(names == "701245");
}

BOOST_AUTO_TEST_CASE(a_case_that_the_budget_ended_shows_no_verdict) {
  fake::Suite suite = watched(2, {60});
  suite.rounds_left = 6;
  suite.run();
  BOOST_TEST(suite.progress.back().standings.empty());
}

BOOST_AUTO_TEST_CASE(only_a_regression_shows_if_another_gate_is_not_timed) {
  fake::Suite suite = watched(3, {100, 150});
  suite.given.policy.gates = {{"time"}, {"instructions"}};
  suite.run();
  BOOST_REQUIRE(suite.progress.back().standings.size() == 1U);
  BOOST_TEST((suite.progress.back().standings[0].verdict == Verdict::regressed));
}

BOOST_AUTO_TEST_CASE(a_case_that_fails_shows_as_an_error) {
  fake::Suite suite = watched(2, {-1});
  suite.run();
  BOOST_TEST((suite.progress.back().standings.at(0).verdict == Verdict::error));
}

BOOST_AUTO_TEST_CASE(the_time_left_counts_the_layouts) {
  fake::Suite suite = watched(1, {});
  suite.run();
  const Progress& halfway = suite.progress.at(3 * suite.progress.size() / 4);
  const Seconds left = suite.progress.back().elapsed - halfway.elapsed;
  BOOST_TEST(suite.batches.at(3 * suite.batches.size() / 4).pace.layout > 8);
  BOOST_TEST(halfway.left.value_or(Seconds(0)) / left > 1.0 / 3);
  BOOST_TEST(halfway.left.value_or(Seconds(0)) / left < 3);
  BOOST_TEST((suite.progress.back().left < Seconds(1e-9)));
}

BOOST_AUTO_TEST_CASE(the_time_left_follows_a_gain_that_is_left_early) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : 95.5 + 6 * (run.pace.layout % 5 - 2));
  });
  suite.given.layouts = default_layouts;
  suite.is_watched = true;
  suite.run();
  const Progress& nearly_last = suite.progress.at(suite.progress.size() - 2);
  BOOST_TEST(nearly_last.left.value_or(Seconds::max()) / nearly_last.elapsed < 0.5);
}

BOOST_AUTO_TEST_SUITE_END()
