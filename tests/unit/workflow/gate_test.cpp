#include <boost/test/unit_test.hpp>

#include "support/fake_workshop.hpp"
#include "workflow/gate.hpp"

using namespace tandem;

struct OneBenchmark {
  Plan plan{.benchmarks = {{.name = "parser", .job = {.harness = fake::printed_times()}}}};
  GateRequest request{.benchmark = "parser"};
  fake::RecordingWorkshop workshop;

  GateOutcome run() { return run_gate(workshop, plan, request); }

  void slow_down(const std::string& variant) {
    workshop.behaviour = [variant](const Command& command) {
      return fake::Printed{command.argv[0] == variant ? "case a 200\n" : "case a 100\n"};
    };
  }
};

using Calls = std::vector<std::string>;

BOOST_FIXTURE_TEST_SUITE(gate, OneBenchmark)

BOOST_AUTO_TEST_CASE(it_builds_both_sides_before_it_takes_the_machine) {
  BOOST_TEST((run().status() == ExitStatus::passed));
  BOOST_TEST(workshop.calls == (Calls{"build baseline", "build current", "lock", "measure", "explain"}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_slowdown_fails_unless_it_is_accepted) {
  slow_down("current");
  BOOST_TEST((run().status() == ExitStatus::regressed));
  request.accepted = "other\n*/a";
  BOOST_TEST((run().status() == ExitStatus::passed));
}

BOOST_AUTO_TEST_CASE(the_variants_that_build_are_still_compared) {
  plan.benchmarks[0].variants = {"baseline", "broken", "current"};
  plan.variants = {{.changes = {.name = "broken"}}};
  workshop.unbuildable = {"broken"};
  const GateOutcome outcome = run();
  BOOST_TEST_REQUIRE(outcome.results.comparisons.size() == 2U);
  BOOST_TEST(to_string(outcome.results.comparisons[0].verdict) == "unchanged");
  BOOST_TEST(outcome.results.comparisons[1].failure.value_or(Failure()).output == "its log");
  BOOST_TEST((outcome.status() == ExitStatus::failed));
}

BOOST_AUTO_TEST_CASE(the_working_tree_is_blamed_if_neither_side_builds) {
  workshop.unbuildable = {"baseline", "current"};
  BOOST_TEST(run().results.comparisons.at(0).failure.value_or(Failure()).message == "current does not build");
}

BOOST_AUTO_TEST_CASE(a_skipped_or_misdeclared_benchmark_builds_nothing) {
  plan.benchmarks[0].skip = "not today";
  BOOST_TEST((run().status() == ExitStatus::skipped));
  plan.benchmarks[0].fault = "BUDGET is 'soon'";
  BOOST_TEST((run().status() == ExitStatus::usage));
  BOOST_TEST(workshop.calls.empty());
}

BOOST_AUTO_TEST_CASE(a_test_measures_its_part_of_its_ci_jobs_shard) {
  request.part = {2, 3};
  request.ci_shard = "1/2";
  const Shard shard = run().results.benchmarks.at(0).policy.shard;
  BOOST_TEST(shard.index == 3);
  BOOST_TEST(shard.count == 6);
}

BOOST_AUTO_TEST_SUITE_END()
