#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <set>

#include "support/fake_suite.hpp"

using namespace tandem;
using fake::Run;
using fake::Suite;

namespace {

constexpr double microsecond = 1e3;
constexpr double second = 1e9;

double steady(const Run& /*run*/) { return microsecond; }

const Series& series_of(const Findings& findings, std::size_t index) {
  return findings.cases.at(std::to_string(index)).series.at(0);
}

std::string_view verdict_of(const Findings& findings, std::size_t index) {
  return to_string(series_of(findings, index).judgement.verdict);
}

/// The places among all batches of those that ran the case.
std::vector<std::size_t> batches_with(const Suite& suite, std::size_t index) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < suite.batches.size(); ++place) {
    if (std::ranges::count(suite.batches[place].selectors, std::to_string(index)) > 0) {
      places.push_back(place);
    }
  }
  return places;
}

/// Alternates between too slow and too fast, by far more than any threshold.
fake::Times wild_first_case() {
  return [calls = 0](const Run& run) mutable {
    return run.index == 0 && run.side == 1 ? microsecond * (++calls % 2 == 0 ? 1.8 : 1 / 1.8) : microsecond;
  };
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scheduling)

BOOST_AUTO_TEST_CASE(cheap_cases_are_decided_before_a_slow_one_starts) {
  Suite suite(10, [](const Run& run) { return run.index == 0 ? second : microsecond; });
  const Findings findings = suite.run();
  for (std::size_t index = 0; index < 10; ++index) {
    BOOST_TEST(verdict_of(findings, index) == "unchanged");
    BOOST_TEST((index == 0 || batches_with(suite, index).back() < batches_with(suite, 0).front()));
  }
}

BOOST_AUTO_TEST_CASE(a_case_that_looks_worse_is_decided_first_and_fail_fast_stops_there) {
  Suite suite(
      40, [](const Run& run) { return run.index == 17 && run.side == 1 ? 0.03 * second : 0.02 * second; });
  suite.given.policy.fail_fast = true;
  const Findings findings = suite.run();
  BOOST_TEST(verdict_of(findings, 17) == "regressed");
  BOOST_TEST(batches_with(suite, 17).back() == suite.batches.size() - 1);
  BOOST_TEST(batches_with(suite, 3).size() < 8U);
}

BOOST_AUTO_TEST_CASE(fail_fast_goes_on_past_an_accepted_regression) {
  Suite suite(5,
              [](const Run& run) { return run.index == 1 && run.side == 1 ? 0.03 * second : 0.02 * second; });
  suite.given.policy.fail_fast = true;
  suite.given.policy.accepted = {"^1$"};
  BOOST_TEST(verdict_of(suite.run(), 4) == "unchanged");
}

BOOST_AUTO_TEST_CASE(a_case_that_cannot_be_decided_does_not_starve_the_others) {
  Suite suite(8, wild_first_case());
  suite.rounds_left = 400;
  const Findings findings = suite.run();
  BOOST_TEST(verdict_of(findings, 0) == "inconclusive");
  for (std::size_t index = 1; index < 8; ++index) {
    BOOST_TEST(verdict_of(findings, index) == "unchanged");
  }
}

BOOST_AUTO_TEST_CASE(a_launch_serves_many_cases_in_changing_company) {
  Suite suite(100, steady);
  suite.run();
  std::set<std::vector<std::string>> companies;
  for (const std::size_t place : batches_with(suite, 50)) {
    companies.insert(suite.batches[place].selectors);
  }
  BOOST_TEST(companies.size() > 10U);
  BOOST_TEST(suite.batches.size() < 100U + 16 * 5);
}

BOOST_AUTO_TEST_CASE(a_move_that_comes_from_the_company_is_cleared_by_running_alone) {
  Suite suite(30, [](const Run& run) {
    return run.index == 5 && run.side == 1 && run.pace.company != Company::none ? 1.5 * microsecond
                                                                                : microsecond;
  });
  const Findings findings = suite.run();
  BOOST_TEST(verdict_of(findings, 5) == "unchanged");
  BOOST_TEST(series_of(findings, 5).overruled);
}

BOOST_AUTO_TEST_CASE(the_size_of_a_move_comes_from_its_confirmation, *boost::unit_test::tolerance(1e-9)) {
  Suite suite(3, [](const Run& run) {
    return (run.side == 1 ? 1200 : 1000) + (run.pace.slice == Seconds(200e-6) ? 300.0 : 0.0);
  });
  const Judgement judgement = series_of(suite.run(), 1).judgement;
  BOOST_TEST(to_string(judgement.verdict) == "regressed");
  BOOST_TEST(judgement.change.value_or(0) == 0.2);
}

BOOST_AUTO_TEST_CASE(slices_get_longer_for_a_case_that_they_inflate) {
  Suite suite(2, [](const Run& run) {
    const double refill =
        run.index == 0 && run.pace.slice > Seconds(0) ? Seconds(400e-6) / run.pace.slice : 0;
    return microsecond * (1 + refill);
  });
  const Findings findings = suite.run();
  BOOST_TEST(suite.batches[batches_with(suite, 0).back()].pace.slice.count() > 1e-3);
  BOOST_TEST(suite.batches[batches_with(suite, 1).back()].pace.slice.count() == 200e-6);
  BOOST_TEST(verdict_of(findings, 0) == "unchanged");
}

BOOST_AUTO_TEST_CASE(a_slowdown_that_shows_only_once_branches_are_learnt_is_caught) {
  Suite suite(150, [](const Run& run) {
    const bool learnt = run.pace.slice > Seconds(0.01) && run.pace.sample_time >= Seconds(0.01);
    return run.index == 0 && learnt ? (run.side == 1 ? 260e3 : 200e3) : 400e3;
  });
  BOOST_TEST(verdict_of(suite.run(), 0) == "regressed");
}

BOOST_AUTO_TEST_CASE(a_dear_set_up_is_run_once_a_round) {
  for (const bool reads_a_clock : {false, true}) {
    Suite suite(2, steady);
    suite.given.traits.fixed_iterations = true;
    suite.amend = [](std::size_t index, Sighting& seen) { seen.cost += Seconds(index == 0 ? 0.5 : 0); };
    suite.trouble = [&](std::size_t, const Pace& pace) {
      return reads_a_clock && pace.steered ? std::optional(Trouble::strays) : std::nullopt;
    };
    suite.run();
    const Pace& dear = suite.batches[batches_with(suite, 0).back()].pace;
    BOOST_TEST(dear.iterations.has_value());
    BOOST_TEST((dear.sample_time > Seconds(0.04)) == !reads_a_clock);
    BOOST_TEST(!suite.batches[batches_with(suite, 1).back()].pace.iterations.has_value());
  }
}

BOOST_AUTO_TEST_CASE(lanes_are_filled_but_threaded_and_memory_bound_cases_run_alone) {
  Suite suite(20, steady);
  suite.given.lanes = 3;
  suite.amend = [](std::size_t index, Sighting& seen) {
    seen.observation.timing = index == 4 ? Timing::threads : Timing::usual;
    seen.resident_bytes = index == 9 ? 1 << 28 : 0;
  };
  suite.run();
  BOOST_TEST(std::ranges::max(suite.running_at_start) == 2U);
  BOOST_TEST(!suite.batches[batches_with(suite, 4).back()].pace.pinned);
  auto alone = batches_with(suite, 4);
  alone.push_back(batches_with(suite, 9).back());
  for (const std::size_t place : alone) {
    BOOST_TEST(suite.running_at_start[place] == 0U);
    BOOST_TEST((place + 1 == suite.batches.size() || suite.running_at_start[place + 1] == 0U));
  }
}

BOOST_AUTO_TEST_CASE(fixed_rounds_are_exact_and_balanced_on_several_lanes) {
  Suite suite(1, steady);
  suite.given.lanes = 2;
  suite.given.policy.rounds = 12;
  const auto rounds = series_of(suite.run(), 0).quick;
  BOOST_TEST(rounds.size() == 12U);
  BOOST_TEST(std::ranges::count(rounds, true, &Round::old_first) == 6);
}

BOOST_AUTO_TEST_CASE(only_the_case_that_makes_trouble_leaves_lockstep) {
  for (const bool names_culprits : {true, false}) {
    for (const Trouble trouble : {Trouble::collides, Trouble::waits, Trouble::strays, Trouble::fails}) {
      Suite suite(12, steady);
      suite.given.lanes = 2;
      suite.names_culprits = names_culprits;
      suite.trouble = [&](std::size_t index, const Pace&) {
        return index == 7 ? std::optional(trouble) : std::nullopt;
      };
      for (const auto& [name, found] : suite.run().cases) {
        BOOST_TEST((found.schedule == (name == "7" ? Schedule::turns : Schedule::lockstep)));
        BOOST_TEST(to_string(found.series.at(0).judgement.verdict) == "unchanged");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_case_that_cannot_be_steered_stays_in_lockstep) {
  Suite suite(1, steady);
  suite.trouble = [](std::size_t, const Pace& pace) {
    return pace.steered ? std::optional(Trouble::strays) : std::nullopt;
  };
  BOOST_TEST((suite.run().cases.at("0").schedule == Schedule::lockstep));
  BOOST_TEST(!suite.batches.back().pace.steered);
}

BOOST_AUTO_TEST_CASE(a_program_that_always_collides_is_not_tried_case_by_case) {
  Suite suite(200, steady);
  suite.trouble = [](std::size_t, const Pace&) { return std::optional(Trouble::collides); };
  BOOST_TEST(verdict_of(suite.run(), 199) == "unchanged");
  BOOST_TEST(std::ranges::count(suite.batches, Schedule::lockstep,
                                [](const Batch& b) { return b.pace.schedule; }) < 10);
}

BOOST_AUTO_TEST_CASE(wall_time_that_a_busy_machine_stretches_shows_no_dependence) {
  Suite suite(30,
              [](const Run& run) { return (run.index == 20 && run.follows("0") ? 10 : 1) * microsecond; });
  suite.amend = [](std::size_t, Sighting& sighting) {
    sighting.observation.samples.push_back({{"cpu-time", "ns"}, {microsecond}});
  };
  BOOST_TEST(!suite.run().cases.at("20").after_predecessors);
}

BOOST_AUTO_TEST_CASE(a_cold_start_shows_no_dependence) {
  for (const double after_others : {1, 3}) {
    Suite suite(30, [&](const Run& run) {
      const bool is_cold = run.index == 20 && run.pace.sample_time < Seconds(0.01);
      return (!is_cold ? 1 : run.follows("0") ? after_others : 10) * microsecond;
    });
    BOOST_TEST(!suite.run().cases.at("20").after_predecessors);
  }
}

BOOST_AUTO_TEST_CASE(spoilt_probes_hide_no_dependence) {
  for (const bool is_interrupted : {false, true}) {
    bool is_spoilt = false;
    int probes = 0;
    Suite suite(30, [&](const Run& run) {
      const bool is_short_and_alone = run.index == 20 && run.earlier.empty() &&
                                      run.pace.schedule == Schedule::turns &&
                                      run.pace.sample_time == Seconds(0.001);
      is_spoilt = is_short_and_alone && ++probes <= 4;
      const double alone = !is_spoilt ? 0.1 : is_interrupted ? 20 : 1;
      return (run.index != 20 ? 1 : run.follows("0") ? 20 : alone) * microsecond;
    });
    suite.amend = [&](std::size_t, Sighting& sighting) {
      auto& samples = sighting.observation.samples;
      samples.push_back({{"cpu-time", "ns"}, samples[0].values});
      if (is_spoilt && is_interrupted) {
        samples[0].values = {6000 * microsecond};
        sighting.observation.iterations = 1;
      }
    };
    BOOST_TEST(suite.run().cases.at("20").after_predecessors);
    BOOST_TEST(probes > 4);
  }
}

BOOST_AUTO_TEST_CASE(a_case_that_needs_an_earlier_one_is_measured_after_it) {
  for (const double without_it : {microsecond, -1.0}) {
    Suite suite(30, [&](const Run& run) {
      const double with_it = (run.side == 1 ? 20 : 10) * microsecond;
      return run.index != 20 ? microsecond : run.follows("0") ? with_it : without_it;
    });
    const Findings findings = suite.run();
    BOOST_TEST(verdict_of(findings, 20) == "regressed");
    BOOST_TEST(findings.cases.at("20").after_predecessors);
    BOOST_TEST(!findings.cases.at("21").after_predecessors);
  }
}

BOOST_AUTO_TEST_CASE(a_case_keeps_only_as_many_predecessors_as_it_needs) {
  for (const double without_it : {microsecond, -1.0}) {
    using Need = std::tuple<std::string, std::string, std::size_t>;
    for (const auto& [needed, also, launched] :
         {Need{"0", "0", 3}, {"0", "89", 3}, {"87", "87", 3}, {"0", "45", 3}, {"10", "80", 91}}) {
      Suite suite(91, [&, one = needed, other = also](const Run& run) {
        const double with_it = (run.side == 1 ? 20 : 10) * microsecond;
        return run.index != 90 ? microsecond : run.follows(one) && run.follows(other) ? with_it : without_it;
      });
      BOOST_TEST(verdict_of(suite.run(), 90) == "regressed");
      BOOST_TEST(suite.batches[batches_with(suite, 90).back()].selectors.size() == launched);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_untouched_case_is_measured_after_its_predecessors_only_if_it_needs_a_touched_one) {
  for (const std::size_t touched : {0, 5, 6}) {
    Suite suite(30, [&](const Run& run) {
      const bool is_served = run.index == 20 && run.follows("0") && run.follows("5");
      const bool meets_change = run.side == 1 && touched != 6;
      return (!is_served ? 1 : meets_change ? 12 : 10) * microsecond;
    });
    for (std::size_t index = 0; index < 30; ++index) {
      suite.untouched.insert(index);
    }
    suite.untouched.erase(touched);
    suite.given.startup = Seconds(0);  // so that it shares no launch by chance
    const Findings findings = suite.run();
    const auto runs_after_others = std::ranges::count(suite.batches, Company::predecessors,
                                                      [](const Batch& batch) { return batch.pace.company; });
    BOOST_TEST((verdict_of(findings, 20) == "regressed") == (touched != 6));
    BOOST_TEST(findings.cases.at("20").after_predecessors == (touched != 6));
    BOOST_TEST((runs_after_others == 1) == (touched == 6));
  }
}

BOOST_AUTO_TEST_CASE(a_failure_that_does_not_repeat_is_not_taken_for_dependence) {
  Suite suite(3, [calls = 0](const Run& run) mutable {
    return run.index == 2 && run.side == 1 && ++calls == 4 ? -1 : microsecond;
  });
  suite.run();
  BOOST_TEST((suite.cases[2].sides[1].presence == Presence::failed));
  BOOST_TEST((suite.cases[1].sides[1].presence == Presence::present));
}

BOOST_AUTO_TEST_CASE(the_old_side_may_fail_now_and_then_but_not_for_ever) {
  for (const int period : {6, 1}) {
    Suite suite(1, [period, calls = 0](const Run& run) mutable {
      return run.side == 1 ? 2 * microsecond : ++calls > 1 && calls % period == 0 ? -1 : microsecond;
    });
    const Findings findings = suite.run();
    BOOST_TEST((suite.cases[0].sides[0].presence == Presence::failed) == (period == 1));
    BOOST_TEST((period == 1 || verdict_of(findings, 0) == "regressed"));
  }
}

BOOST_AUTO_TEST_CASE(a_slow_start_up_does_not_make_cheap_cases_wait_for_dear_ones) {
  Suite suite(2000, [](const Run& run) { return run.index < 10 ? 0.2 * second : microsecond; });
  suite.given.startup = Seconds(0.3);
  suite.run();
  BOOST_TEST(batches_with(suite, 0).front() > batches_with(suite, 1999).front() + 10);
}

BOOST_AUTO_TEST_CASE(a_suspected_dependence_is_cleared_although_other_cases_use_up_the_budget) {
  constexpr std::size_t count = 200;
  // Half of the cases never settle, and the last reads too slow in the survey alone.
  Suite suite(count, [calls = 0, wild = wild_first_case()](Run run) mutable {
    if (run.index == count - 1) {
      return ++calls <= 2 ? 5 * microsecond : microsecond;
    }
    run.index = run.index < count / 2 ? 0 : run.index;
    return wild(run);
  });
  suite.rounds_left = 100 * count;
  BOOST_TEST(verdict_of(suite.run(), count - 1) == "unchanged");
}

BOOST_AUTO_TEST_CASE(threads_that_read_five_times_apart_are_not_probed_for_dependence) {
  Suite suite(3, [calls = 0](const Run&) mutable { return ++calls > 6 ? microsecond : 5 * microsecond; });
  suite.amend = [](std::size_t, Sighting& seen) { seen.observation.timing = Timing::threads; };
  suite.run();
  BOOST_TEST(std::ranges::none_of(suite.batches,
                                  [](const Batch& b) { return b.pace.company == Company::predecessors; }));
}

BOOST_AUTO_TEST_CASE(the_iterations_of_a_threaded_case_are_not_forced_on_its_predecessors) {
  for (const bool together : {false, true}) {
    Suite suite(3, steady);
    suite.given.traits.fixed_iterations = true;
    suite.given.policy.together = together;
    suite.amend = [](std::size_t, Sighting& seen) { seen.observation.timing = Timing::threads; };
    suite.run();
    const auto is_fixed = [](const Batch& batch) { return batch.pace.iterations.has_value(); };
    BOOST_TEST(std::ranges::any_of(suite.batches, is_fixed) == !together);
  }
}

BOOST_AUTO_TEST_CASE(contention_that_slices_hide_is_caught_however_short_an_iteration_is) {
  for (const double iteration : {10.0, microsecond}) {
    Suite suite(3, [&](const Run& run) {
      return run.index == 1 && run.side == 1 && run.pace.slice == Seconds(0) ? 3 * iteration : iteration;
    });
    suite.amend = [](std::size_t, Sighting& seen) { seen.observation.timing = Timing::threads; };
    BOOST_TEST(verdict_of(suite.run(), 1) == "regressed");
  }
}

BOOST_AUTO_TEST_CASE(one_crash_in_lockstep_is_never_forgotten) {
  for (const int crashing_launch : {1, 3}) {
    for (const bool names_culprits : {true, false}) {
      for (const Timing timing : {Timing::usual, Timing::threads}) {
        Suite suite(6, steady);
        suite.names_culprits = names_culprits;
        suite.amend = [&](std::size_t, Sighting& seen) { seen.observation.timing = timing; };
        suite.trouble = [&, launches = 0](std::size_t index, const Pace&) mutable {
          return index == 2 && ++launches == crashing_launch ? std::optional(Trouble::fails) : std::nullopt;
        };
        suite.run();
        BOOST_TEST((suite.cases[2].sides[1].presence == Presence::failed));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(an_occasional_slow_run_is_seldom_taken_for_dependence) {
  Suite suite(200, [random = std::mt19937(1)](const Run& run) mutable {
    return run.side == 1 && random() % 5 == 0 ? 10 * microsecond : microsecond;
  });
  suite.rounds_left = 30000;
  const auto is_dependent = [](const auto& entry) { return entry.second.after_predecessors; };
  BOOST_TEST(std::ranges::count_if(suite.run().cases, is_dependent) <= 3);
}

BOOST_AUTO_TEST_CASE(a_plain_slowdown_fails_however_few_rounds_fit) {
  for (const int rounds : {0, 1, 2, 4}) {
    Suite suite(1, [](const Run& run) { return run.side == 1 ? 87 * microsecond : microsecond; });
    suite.rounds_left = rounds;
    BOOST_TEST(verdict_of(suite.run(), 0) == "regressed");
  }
}

BOOST_AUTO_TEST_CASE(a_change_at_the_threshold_is_given_up_unless_the_user_set_a_budget) {
  const auto rounds_taken = [](std::optional<Seconds> budget) {
    Suite suite(1, [calls = 0](const Run& run) mutable {
      return run.side == 1 ? 1039.0 + ++calls % 3 * 10 : 1000.0;
    });
    suite.given.policy.budget = budget;
    suite.run();
    return suite.batches.size();
  };
  BOOST_TEST(rounds_taken(std::nullopt) < 80U);
  BOOST_TEST(rounds_taken(Seconds(1e6)) > 200U);
}

BOOST_AUTO_TEST_CASE(a_very_noisy_case_gets_longer_samples_only_while_they_pay) {
  for (const bool pays : {true, false}) {
    fake::Suite suite(1, [=, runs = 0](const fake::Run& run) mutable {
      const bool is_cold = !pays || run.pace.sample_time < Seconds(0.005);
      return (is_cold && !run.is_second ? 70 : 100) + 0.01 * (++runs % 7);
    });
    suite.rounds_left = 60;
    const Series series = suite.run().cases.at("0").series[0];
    BOOST_TEST((series.judgement.verdict == (pays ? Verdict::unchanged : Verdict::inconclusive)));
    const auto is_long = [](const Batch& batch) { return batch.pace.sample_time > Seconds(0.005); };
    BOOST_TEST((2 * std::ranges::count_if(suite.batches, is_long) > std::ssize(suite.batches)) == pays);
  }
}

BOOST_AUTO_TEST_CASE(longer_samples_are_tried_again_after_a_burst_of_noise_spoilt_them) {
  fake::Suite suite(1, [runs = 0, long_runs = 0](const fake::Run& run) mutable {
    const bool is_long = run.pace.sample_time >= Seconds(0.005);
    const bool is_noisy = run.pace.slice < Seconds(0.001) && (!is_long || ++long_runs <= 16);
    return (is_noisy && !run.is_second ? (is_long ? 30 : 60) : 100) + 0.01 * (++runs % 7);
  });
  suite.rounds_left = 120;
  BOOST_TEST(verdict_of(suite.run(), 0) == "unchanged");
}

BOOST_AUTO_TEST_CASE(a_cold_cache_does_not_leave_a_noisy_case_in_long_slices) {
  fake::Suite suite(1, [runs = 0](const fake::Run& run) mutable {
    const bool is_quick = run.pace.slice < Seconds(0.01);
    const double cold = run.pace.sample_time < Seconds(0.005) ? 5 : 1;
    const bool is_noisy = is_quick && run.pace.slice > Seconds(0.001) && !run.is_second;
    return (is_quick ? cold : 1) * (is_noisy ? 70 : 100) + 0.01 * (++runs % 7);
  });
  suite.rounds_left = 60;
  BOOST_TEST(verdict_of(suite.run(), 0) == "unchanged");
  BOOST_TEST(suite.batches.back().pace.slice.count() == 200e-6);
}

BOOST_AUTO_TEST_CASE(noisy_thorough_rounds_get_shorter_slices_unless_they_hint_at_a_slowdown) {
  for (const double slowdown : {1.0, 1.15}) {
    fake::Suite suite(1, [=, runs = 0U](const fake::Run& run) mutable {
      constexpr std::array luck{1.06, 1.2, 1.06, 0.8, 1.06, 1.25, 0.8, 0.85};
      const bool is_long = run.side == 1 && run.pace.slice > Seconds(0.01);
      return is_long ? 100 * slowdown * luck.at(runs++ % luck.size()) : 100 + 0.01 * (runs % 7);
    });
    suite.rounds_left = 60;
    BOOST_TEST((verdict_of(suite.run(), 0) == "unchanged") == (slowdown == 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()
