#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "support/fake_suite.hpp"

using namespace tandem;

namespace {

/// Case 0 takes `built` on the new side as built, and `relinked` in other layouts. All else takes 100.
fake::Suite suite_of(std::size_t cases, double built, double relinked) {
  fake::Suite suite(cases, [=, runs = 0](const fake::Run& run) mutable {
    const double jitter = 0.01 * (++runs % 7);
    return jitter + (run.index > 0 || run.side == 0 ? 100 : run.pace.layout == 0 ? built : relinked);
  });
  suite.given.layouts = default_layouts;
  suite.given.lanes = 2;
  return suite;
}

int layouts_linked(const fake::Suite& suite) {
  return std::ranges::max(suite.batches, {}, [](const Batch& batch) { return batch.pace.layout; })
      .pace.layout;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(layouts)

BOOST_AUTO_TEST_CASE(a_case_that_meets_the_change_and_has_not_moved_gets_two_layouts) {
  for (const double relinked : {100, 130}) {
    fake::Suite suite = suite_of(1, 100, relinked);
    const CaseFindings found = suite.run().cases.at("0");
    BOOST_TEST(
        (found.series[0].judgement.verdict == (relinked > 100 ? Verdict::regressed : Verdict::unchanged)));
    BOOST_TEST((relinked > 100 || (layouts_linked(suite) == 2 && !found.series[0].as_built)));
    BOOST_TEST(found.notes.empty());
  }
}

BOOST_AUTO_TEST_CASE(a_calm_case_takes_half_its_rounds_in_other_layouts_unless_those_fail) {
  for (const double relinked : {100, -1}) {
    fake::Suite suite = suite_of(1, 100, relinked);
    const Series series = suite.run().cases.at("0").series[0];
    const auto is_relinked = [](const Batch& batch) { return batch.pace.layout > 0; };
    BOOST_TEST((series.judgement.verdict == Verdict::unchanged));
    BOOST_TEST(std::ssize(series.quick) == (relinked > 0 ? 8 : 2 * rounds_to_see_slow_runs));
    BOOST_TEST(series.relinked_rounds == (relinked > 0 ? 8 : 0));
    BOOST_TEST((relinked < 0 || std::ranges::count_if(suite.batches, is_relinked) >= 8));
  }
}

BOOST_AUTO_TEST_CASE(a_slow_run_counts_wherever_among_the_first_rounds_it_falls) {
  for (int slow = 1; slow <= rounds_to_see_slow_runs; ++slow) {
    fake::Suite suite(1, [=, runs = 0](const fake::Run& run) mutable {
      const bool is_counted =
          run.side == 1 && run.pace.schedule == Schedule::lockstep && run.pace.slice < thorough_slice;
      runs += is_counted ? 1 : 0;
      return (is_counted && runs == slow ? 200 : 100) + 0.01 * (runs % 7);
    });
    suite.given.layouts = default_layouts;
    BOOST_TEST(std::ssize(suite.run().cases.at("0").series[0].quick) > rounds_to_see_slow_runs,
               "round " << slow);
  }
}

BOOST_AUTO_TEST_CASE(a_rare_crash_that_first_shows_in_another_layout_is_looked_for_as_built) {
  fake::Suite suite = suite_of(1, 100, 100);
  suite.trouble = [launches = 0](std::size_t, const Pace&) mutable {
    return ++launches % 12 == 0 ? std::optional(Trouble::fails) : std::nullopt;
  };
  suite.run();
  BOOST_TEST((layouts_linked(suite) > 0 && suite.cases[0].sides[1].presence == Presence::failed));
}

BOOST_AUTO_TEST_CASE(a_metric_that_is_no_gate_is_judged_on_all_rounds_after_a_return_from_layouts) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    runs += static_cast<int>(run.side);
    return (run.side == 1 && runs > 11 ? 200 : 100) + 0.01 * (runs % 7);
  });
  suite.amend = [](std::size_t, Sighting& sighting) {
    sighting.observation.samples.push_back({{"other", "ns"}, sighting.observation.samples[0].values});
  };
  suite.given.layouts = default_layouts;
  BOOST_TEST(suite.run().cases.at("0").series.at(1).judgement.change.value_or(0) > 0.2);
}

BOOST_AUTO_TEST_CASE(a_peek_that_fails_leaves_the_verdict_and_says_so) {
  fake::Suite suite = suite_of(1, 100, -1);
  const CaseFindings found = suite.run().cases.at("0");
  BOOST_TEST((found.series[0].judgement.verdict == Verdict::unchanged && found.notes.size() == 1));
}

BOOST_AUTO_TEST_CASE(a_crash_that_no_case_explains_outlasts_the_layouts) {
  for (const double relinked : {100, 130}) {
    fake::Suite suite = suite_of(6, 100, relinked);
    suite.names_culprits = false;
    suite.trouble = [launches = 0](std::size_t index, const Pace&) mutable {
      return index == 2 && ++launches == 1 ? std::optional(Trouble::fails) : std::nullopt;
    };
    suite.run();
    BOOST_TEST(layouts_linked(suite) >= 2);
    BOOST_TEST((suite.cases[2].sides[1].presence == Presence::failed));
  }
}

BOOST_AUTO_TEST_CASE(an_untouched_case_gets_one_round) {
  fake::Suite suite = suite_of(1, 101, 100);
  suite.untouched = {0};
  BOOST_TEST(suite.run().cases.at("0").series[0].quick.size() == 1U);
  BOOST_TEST(suite.batches.size() == 1U);
}

BOOST_AUTO_TEST_CASE(an_untouched_case_that_only_moved_is_cleared_in_a_few_quick_rounds) {
  fake::Suite suite = suite_of(1, 115, 100);
  suite.untouched = {0};
  const Series series = suite.run().cases.at("0").series[0];
  BOOST_TEST((series.as_built && looks_unchanged(series) && series.thorough.empty()));
  BOOST_TEST(layouts_linked(suite) == least_layouts);
}

BOOST_AUTO_TEST_CASE(an_untouched_case_that_is_slower_in_every_layout_regresses_on_thorough_rounds) {
  for (const std::string obstacle : {"", "it is prebuilt"}) {
    fake::Suite suite = suite_of(1, 115, 115);
    suite.untouched = {0};
    suite.given.why_no_layouts = obstacle;
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST((series.judgement.verdict == Verdict::regressed && !series.thorough.empty()));
    BOOST_TEST(series.as_built.has_value() == obstacle.empty());
  }
}

BOOST_AUTO_TEST_CASE(a_surprise_that_layouts_do_not_clear_ends_the_brief_look) {
  for (const int layouts : {0, 8}) {
    fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
      const double relinked = run.pace.layout % 2 == 0 ? 96 : 112;
      return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : run.pace.layout == 0 ? 115 : relinked);
    });
    suite.given.layouts = layouts;
    suite.untouched = {0};
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST(!suite.cases[0].meets_no_change());
    BOOST_TEST((series.judgement.verdict == (layouts == 0 ? Verdict::regressed : Verdict::inconclusive)));
  }
}

BOOST_AUTO_TEST_CASE(a_gain_gets_thorough_layouts_only_if_quick_ones_show_it_too) {
  for (const double relinked : {100, 80}) {
    fake::Suite suite = suite_of(1, 80, relinked);
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST(series.as_built.has_value());
    BOOST_TEST((series.judgement.verdict == (relinked == 80 ? Verdict::improved : Verdict::unchanged)));
    BOOST_TEST((suite.batches.back().pace.company == Company::none) == (relinked == 80));
  }
}

BOOST_AUTO_TEST_CASE(a_gain_that_quick_layouts_showed_needs_few_thorough_ones_but_must_show_there) {
  for (const double alone : {85, 100}) {
    fake::Suite suite(1, [=, runs = 0](const fake::Run& run) mutable {
      const bool is_confirming = run.pace.layout > 0 && run.pace.company == Company::none;
      return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : (is_confirming ? alone : 85) + run.pace.layout % 2);
    });
    suite.given.layouts = default_layouts;
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST((series.judgement.verdict == (alone < 100 ? Verdict::improved : Verdict::unchanged)));
    BOOST_TEST(series.layouts.size() == (alone < 100 ? 3U : 8U));
  }
}

BOOST_AUTO_TEST_CASE(a_trial_keeps_its_slices_when_its_samples_get_longer) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    const double inflation = run.pace.slice < Seconds(500e-6) ? 1.6 : 1;
    const double noise = run.pace.layout > 0 && !run.is_second ? 0.7 : 1;
    return inflation * noise * (run.side == 0 ? 100 : 102) + 0.01 * (++runs % 7);
  });
  suite.given.layouts = default_layouts;
  suite.rounds_left = 80;
  suite.run();
  std::set<Seconds> slices;
  std::set<std::optional<Seconds>> samples;
  for (const Batch& batch : suite.batches) {
    if (batch.pace.layout > 0 && batch.pace.slice < Seconds(0.01)) {
      slices.insert(batch.pace.slice);
      samples.insert(batch.pace.sample_time);
    }
  }
  BOOST_TEST((samples.size() > 1 && slices == std::set{Seconds(600e-6)}));
}

BOOST_AUTO_TEST_CASE(a_large_gain_that_varies_widely_gets_layouts_until_its_interval_excludes_zero) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : run.pace.layout % 2 == 0 ? 4 : 25);
  });
  suite.given.layouts = default_layouts;
  const Judgement judged = suite.run().cases.at("0").series[0].judgement;
  BOOST_TEST((judged.verdict == Verdict::improved && judged.interval && judged.interval->high < 0));
}

BOOST_AUTO_TEST_CASE(a_small_sure_shift_is_followed_to_the_slowdown_that_it_hides) {
  const Series series = suite_of(1, 102, 112).run().cases.at("0").series[0];
  BOOST_TEST((series.judgement.verdict == Verdict::regressed));
  BOOST_TEST((series.as_built.value_or(AsBuilt()).verdict == Verdict::unchanged));
}

BOOST_AUTO_TEST_CASE(a_slowdown_that_only_layouts_show_is_confirmed_beside_another_gates_gain) {
  fake::Suite suite = suite_of(1, 80, 79);
  suite.given.policy.gates = {{"time"}, {"cost"}};
  suite.amend = [](std::size_t, Sighting& seen) {
    const double time = seen.observation.samples[0].values[0];
    const double cost = time < 79.5 ? time + 50 : time < 90 ? time + 20 : time;
    seen.observation.samples.push_back({{"cost", ""}, {cost}});
  };
  const std::vector<Series> series = suite.run().cases.at("0").series;
  BOOST_TEST((series.at(0).judgement.verdict == Verdict::improved));
  BOOST_TEST((series.at(1).judgement.verdict == Verdict::regressed));
}

BOOST_AUTO_TEST_CASE(a_screen_of_an_unchanged_case_need_only_rule_out_a_slowdown) {
  const auto screened = [](double relinked) {
    fake::Suite suite(1, [=, runs = 0](const fake::Run& run) mutable {
      const double layout = relinked + run.pace.layout % 4 - 1.5;
      return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : run.pace.layout == 0 ? 102 : layout);
    });
    suite.given.layouts = default_layouts;
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST((series.judgement.verdict == Verdict::unchanged));
    return layouts_linked(suite);
  };
  BOOST_TEST(screened(96.5) == 8);
  BOOST_TEST(screened(103.2) > 8);
}

BOOST_AUTO_TEST_CASE(cases_that_reach_the_layouts_at_different_times_share_their_launches) {
  fake::Suite suite(6, [runs = 0](const fake::Run& run) mutable {
    const auto noise = static_cast<double>(run.index) * (++runs % 7 - 3) * 0.4;
    return run.side == 0 ? 100 : 101.5 + noise;
  });
  suite.given.layouts = default_layouts;
  suite.given.startup = Seconds(0.02);
  suite.run();
  const auto is_relinked = [](const Batch& batch) { return batch.pace.layout > 0; };
  BOOST_TEST(std::ranges::count_if(suite.batches, is_relinked) < 90);  // apart, they take over 120
}

BOOST_AUTO_TEST_CASE(a_change_at_the_threshold_as_built_does_not_wait_for_a_verdict_there) {
  for (const double built : {95.0, 105.0}) {
    fake::Suite suite = suite_of(1, built, 100);
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST((series.judgement.verdict == Verdict::unchanged));
    BOOST_TEST(std::ssize(series.quick) <= rounds_to_see_slow_runs + 2);
  }
}

BOOST_AUTO_TEST_CASE(a_slowdown_is_confirmed_over_layouts_and_not_first_as_built) {
  const Series series = suite_of(1, 112, 112).run().cases.at("0").series[0];
  BOOST_TEST((series.judgement.verdict == Verdict::regressed && series.basis == Depth::layouts));
  BOOST_TEST(std::ssize(series.thorough) < least_rounds);
}

BOOST_AUTO_TEST_CASE(a_case_that_left_early_goes_on_as_built_if_its_layouts_fail) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    return run.pace.layout > 0 ? -1 : 0.01 * (++runs % 7) + (run.side == 0 ? 100 : 112);
  });
  suite.given.layouts = default_layouts;
  const CaseFindings found = suite.run().cases.at("0");
  BOOST_TEST((found.series[0].judgement.verdict == Verdict::regressed));
  BOOST_TEST(std::ssize(found.series[0].thorough) >= least_rounds);
  BOOST_TEST(found.notes ==
             std::vector<std::string>{"it was judged as built, because it failed once it was linked again"});
}

BOOST_AUTO_TEST_CASE(an_occasional_slow_run_is_not_cleared_by_a_few_lucky_layouts) {
  fake::Suite suite(1, [runs = 0, relinked = 0](const fake::Run& run) mutable {
    runs += static_cast<int>(run.side);
    relinked += run.side == 1 && run.pace.layout > 0 ? 1 : 0;
    const bool is_slow = run.side == 1 && runs % 4 == 0 && (relinked == 0 || relinked > 10);
    return (is_slow ? 200 : 100) + 0.01 * (runs % 7);
  });
  suite.given.layouts = default_layouts;
  suite.given.traits = {};
  suite.given.why_no_lockstep = "the harness is not known";
  const Series series = suite.run().cases.at("0").series[0];
  BOOST_TEST((series.as_built && series.judgement.verdict == Verdict::regressed));
}

BOOST_AUTO_TEST_CASE(a_cost_that_only_the_longest_samples_see_is_not_lost_by_leaving_early) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    const bool is_long = run.pace.sample_time > Seconds(0.03);
    ++runs;
    return 0.01 * (runs % 7) + (run.side == 0 ? 1e5 : is_long ? 1.16e5 : 1.047e5 + 400 * (runs % 5 - 2));
  });
  suite.given.layouts = default_layouts;
  BOOST_TEST((suite.run().cases.at("0").series[0].judgement.verdict == Verdict::regressed));
}

BOOST_AUTO_TEST_CASE(a_slowdown_that_quick_layouts_showed_is_kept_when_the_budget_ends) {
  fake::Suite whole = suite_of(1, 102, 130);
  whole.run();
  for (const int lacking : {1, 2}) {
    fake::Suite suite = suite_of(1, 102, 130);
    suite.rounds_left = static_cast<int>(whole.batches.size()) - lacking - 2;
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST((series.as_built && series.judgement.verdict == Verdict::regressed));
  }
}

BOOST_AUTO_TEST_CASE(one_of_a_few_layouts_is_not_outvoted) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : run.pace.layout == 2 ? 83 : 120);
  });
  suite.given.layouts = 6;
  BOOST_TEST((suite.run().cases.at("0").series[0].judgement.verdict == Verdict::inconclusive));
}

BOOST_AUTO_TEST_CASE(only_a_gain_is_left_undecided_near_the_threshold_and_only_at_the_defaults) {
  const auto layouts_for = [](double relinked, bool fail_inconclusive) {
    fake::Suite suite(1, [=, runs = 0](const fake::Run& run) mutable {
      return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : relinked + run.pace.layout % 5 - 2);
    });
    suite.given.layouts = default_layouts;
    suite.given.policy.fail_inconclusive = fail_inconclusive;
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST((series.judgement.verdict == Verdict::inconclusive));
    BOOST_TEST(series.too_close == (relinked < 100 && !fail_inconclusive));
    return layouts_linked(suite);
  };
  BOOST_TEST(layouts_for(95.2, false) <= 10);
  BOOST_TEST(layouts_for(95.2, true) == default_layouts);
  BOOST_TEST(layouts_for(104.8, false) == default_layouts);
}

BOOST_AUTO_TEST_CASE(a_small_gain_that_layouts_drown_is_left_once_a_regression_is_ruled_out) {
  for (const double relinked : {95.5, 104.5}) {
    fake::Suite suite(1, [=, runs = 0](const fake::Run& run) mutable {
      return 0.01 * (++runs % 7) + (run.side == 0 ? 100 : relinked + 6 * (run.pace.layout % 5 - 2));
    });
    suite.given.layouts = default_layouts;
    BOOST_TEST((suite.run().cases.at("0").series[0].judgement.verdict == Verdict::inconclusive));
    BOOST_TEST((layouts_linked(suite) < default_layouts / 2) == (relinked < 100));
  }
}

BOOST_AUTO_TEST_CASE(the_same_code_on_both_sides_can_hide_no_move) {
  for (const bool has_same_code : {false, true}) {
    fake::Suite suite = suite_of(1, 100, 100);
    suite.given.has_same_code = has_same_code;
    suite.run();
    BOOST_TEST((layouts_linked(suite) == 0) == has_same_code);
  }
}

BOOST_AUTO_TEST_CASE(a_plain_move_has_an_interval_after_three_layouts) {
  const Series series = suite_of(1, 500, 500).run().cases.at("0").series[0];
  BOOST_TEST(series.layouts.size() == 3U);
  BOOST_TEST(series.judgement.interval.value_or(Interval()).low > 3.9);
}

BOOST_AUTO_TEST_CASE(blocks_shrink_once_the_trial_is_calm_and_each_has_a_layout_of_its_own) {
  for (const std::size_t lanes : {1, 2}) {
    fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
      runs += static_cast<int>(run.side);
      const double built = 106 + 6.0 * (runs * 7 % 5 - 2);
      return run.side == 0 ? 100 : run.pace.layout == 0 ? built : 100 + 0.01 * (runs % 7);
    });
    suite.given.layouts = default_layouts;
    suite.given.lanes = lanes;
    const Series series = suite.run().cases.at("0").series[0];
    const auto rounds_in = [&](int layout) {
      return std::ranges::count(suite.batches, layout, [](const Batch& batch) { return batch.pace.layout; });
    };
    BOOST_TEST((series.judgement.verdict == Verdict::unchanged));
    BOOST_TEST((rounds_in(1) > 3 && rounds_in(layouts_linked(suite)) == 1));
    BOOST_TEST(std::ssize(series.layouts) == layouts_linked(suite));
  }
}

BOOST_AUTO_TEST_SUITE_END()
