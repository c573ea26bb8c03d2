#include "measure/default_budget.hpp"

#include <boost/test/unit_test.hpp>

#include "launch/runner.hpp"
#include "support/fake_executor.hpp"

namespace tandem {
namespace {

double budget_for(std::size_t cases, double survey_time) {
  return default_budget(cases, Seconds(survey_time), Seconds(60)).count();
}

/// Every run takes a minute, and that of "hang" times out.
struct SlowExecutor : fake::RecordingExecutor {
  using RecordingExecutor::RecordingExecutor;

  Output run(const Launch& launch) override {
    return {.ending = launch.command.argv[0] == "hang" ? Ending::timed_out : Ending::exited,
            .usage = {.wall = Seconds(60)}};
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(budget)

BOOST_AUTO_TEST_CASE(the_default_follows_the_size_and_the_cost_of_a_suite,
                     *boost::unit_test::tolerance(1e-9)) {
  BOOST_TEST(budget_for(3, 0.5) == 0.5 + 60);
  BOOST_TEST(budget_for(100, 10) == 10.0 + 60 * 10);
  BOOST_TEST(budget_for(200, 10) == 10.0 + 30 * 10);
  BOOST_TEST(budget_for(1000, 100) == 100.0 + 16 * 100);
  BOOST_TEST(budget_for(1000, 10) == 1400.0);
}

BOOST_AUTO_TEST_CASE(benchmarks_that_can_only_run_together_count_once) {
  const std::vector<Case> cases{{.name = "sort/small", .selector = "sort"},
                                {.name = "find/small", .selector = "find"},
                                {.name = "sort/large", .selector = "sort"}};
  BOOST_TEST(count_selectors(cases) == 2U);
}

BOOST_AUTO_TEST_CASE(setup_and_time_outs_are_told_from_what_a_round_costs) {
  std::vector<Launch> launches;
  SlowExecutor executor(launches, {});
  const Job job{.harness = fake::printed_times()};
  Runner runner(job, {.steps = {.setup = {"set-up"}, .prepare = {"prepare"}}}, executor);
  runner.execute({.command = {{"work"}}});
  BOOST_TEST(runner.one_off_time().count() == 60);
  runner.execute({.command = {{"hang"}}});
  BOOST_TEST(runner.one_off_time().count() == 120);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
