#include "sampling/judge.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "sampling/series.hpp"

using namespace tandem;

namespace {

std::vector<Round> alike(std::size_t count, double old_value, double new_value) {
  return {count, Round{old_value, new_value}};
}

std::string_view verdict_on(const std::vector<Round>& rounds, const Rule& rule = {},
                            Look look = Look::interim) {
  return to_string(judge(rounds, rule, look).verdict);
}

Series assessed(std::vector<Round> quick, std::vector<Round> thorough, double dilution = 1) {
  Series series{.gated = true, .quick = std::move(quick), .thorough = std::move(thorough)};
  assess(series, {.thorough = static_cast<int>(series.thorough.size())}, {.checks = 1, .dilution = dilution},
         Look::interim);
  return series;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(verdicts)

BOOST_AUTO_TEST_CASE(only_a_plain_slowdown_rests_on_fewer_than_five_rounds) {
  BOOST_TEST(verdict_on(alike(4, 9, 1), {}, Look::only) == "inconclusive");
  BOOST_TEST(verdict_on(alike(4, 1, 1), {}, Look::only) == "inconclusive");
  BOOST_TEST(verdict_on({{1, 1.1}, {1.1, 1.3}, {1, 1.2}, {1, 1.08}}, {}, Look::only) == "inconclusive");
  BOOST_TEST(verdict_on(alike(1, 1, 2), {}, Look::last) == "inconclusive");
  BOOST_TEST(verdict_on(alike(1, 1, 20), {}, Look::last) == "regressed");
  BOOST_TEST(verdict_on(alike(2, 10, 20), {}, Look::only) == "regressed");
  BOOST_TEST(verdict_on(alike(2, 20, 10), {.better = Better::higher}, Look::only) == "regressed");
  BOOST_TEST(verdict_on(alike(4, 10, 1000), {.false_alarm_rate = 1e-6}, Look::last) == "regressed");
}

BOOST_AUTO_TEST_CASE(a_plain_slowdown_survives_one_odd_round_but_not_a_warm_up_that_disagrees) {
  BOOST_TEST(verdict_on({{1, 90}, {1.1, 80}, {100, 85}, {1, 88}}, {}, Look::last) == "regressed");
  BOOST_TEST(!judge(alike(1, 1, 10), {}, Look::last, Round{1, 1}).plain);
}

BOOST_AUTO_TEST_CASE(stopping_early_needs_more_evidence_than_the_last_look) {
  BOOST_TEST(verdict_on(alike(15, 1, 1)) == "inconclusive");
  BOOST_TEST(verdict_on(alike(16, 1, 1)) == "unchanged");
  BOOST_TEST(verdict_on(alike(6, 1, 1), {}, Look::last) == "unchanged");
  BOOST_TEST(verdict_on(alike(6, 1, 2)) == "inconclusive");
  BOOST_TEST(verdict_on(alike(8, 1, 2)) == "regressed");
}

BOOST_AUTO_TEST_CASE(less_throughput_is_worse_and_keeps_its_sign, *boost::unit_test::tolerance(1e-9)) {
  const Rule rule{.better = Better::higher};
  BOOST_TEST(verdict_on(alike(16, 100, 90), rule) == "regressed");
  BOOST_TEST(verdict_on(alike(16, 100, 110), rule) == "improved");
  BOOST_TEST(judge(alike(16, 100, 90), rule, Look::last).change.value_or(0) == -0.1);
}

BOOST_AUTO_TEST_CASE(an_exact_metric_needs_one_round) {
  BOOST_TEST(verdict_on(alike(1, 100, 105), {.exact = true}) == "regressed");
  BOOST_TEST(verdict_on(alike(1, 100, 104), {.exact = true}) == "unchanged");
  BOOST_TEST(verdict_on(alike(1, 100, 100), {.threshold = 0, .exact = true}) == "unchanged");
  BOOST_TEST(verdict_on(alike(1, 1e6, 1e6 + 1), {.threshold = 0, .exact = true}) == "regressed");
}

BOOST_AUTO_TEST_CASE(zero_is_an_ordinary_value) {
  BOOST_TEST(verdict_on(alike(16, 0, 0)) == "unchanged");
  BOOST_TEST(verdict_on(alike(16, 0, 3)) == "regressed");
  BOOST_TEST(!judge(alike(16, 0, 3), {}, Look::last).change.has_value());
  BOOST_TEST(judge(alike(16, 3, 0), {}, Look::last).change.value_or(0) == -1);
}

BOOST_AUTO_TEST_CASE(one_slow_run_holds_back_unchanged_until_it_has_proved_rare) {
  auto rounds = alike(20, 1, 1);
  rounds[3].new_value = 3;
  BOOST_TEST(verdict_on(rounds, {}, Look::last) == "inconclusive");
  rounds.resize(28, {1, 1});
  BOOST_TEST(verdict_on(rounds) == "unchanged");
}

BOOST_AUTO_TEST_CASE(ties_that_lie_far_apart_keep_their_spread) {
  auto rounds = alike(21, 100, 120);
  rounds.resize(40, {120, 100});
  BOOST_TEST(verdict_on(rounds, {}, Look::last) == "inconclusive");
  BOOST_TEST(judge(rounds, {}, Look::last).interval.value_or(Interval{}).low < 0);
}

BOOST_AUTO_TEST_CASE(a_quick_verdict_waits_for_a_thorough_round_that_agrees) {
  BOOST_TEST(assessed(alike(16, 1, 1), {}).awaits.has_value());
  BOOST_TEST(assessed(alike(16, 1, 1), alike(1, 1, 1.2)).awaits.has_value());
  BOOST_TEST(assessed(alike(16, 1, 2), alike(1, 1, 1)).awaits.has_value());
  BOOST_TEST(to_string(assessed(alike(16, 1, 1), alike(1, 1, 1)).judgement.verdict) == "unchanged");
  BOOST_TEST(to_string(assessed(alike(16, 1, 1), alike(10, 1, 1.2)).judgement.verdict) == "regressed");
}

BOOST_AUTO_TEST_CASE(dilution_tightens_unchanged) {
  BOOST_TEST(to_string(assessed(alike(16, 1, 1.03), alike(1, 1, 1), 1).judgement.verdict) == "unchanged");
  BOOST_TEST(to_string(assessed(alike(16, 1, 1.03), alike(1, 1, 1), 2).judgement.verdict) == "inconclusive");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(a_resolution_keeps_a_small_gain_open_until_it_is_clear_or_time_is_up) {
  std::vector<Round> rounds;
  const auto add = [&](int count) {
    for (int round = 0; round < count; ++round) {
      rounds.push_back({100, 98 + 4 * std::sin(static_cast<double>(rounds.size()))});
    }
  };
  const Rule fine{.resolution = 0.01};
  add(40);
  BOOST_TEST(verdict_on(rounds) == "unchanged");
  BOOST_TEST(verdict_on(rounds, fine) == "inconclusive");
  BOOST_TEST(verdict_on(rounds, fine, Look::last) == "unchanged");
  add(300);
  BOOST_TEST(verdict_on(rounds, fine) == "unchanged");
  BOOST_TEST(judge(rounds, fine, Look::interim).interval.value_or(Interval()).high < 0);
}
