#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "support/fake_workshop.hpp"
#include "workflow/commit_comparer.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(commit_comparer)

BOOST_AUTO_TEST_CASE(each_commit_is_built_once_and_one_that_does_not_build_is_untestable) {
  const Plan plan{.benchmarks = {{.name = "b", .job = {.harness = fake::printed_times()}}}};
  fake::RecordingWorkshop workshop;
  workshop.unbuildable = {"broken"};
  workshop.behaviour = [](const Command& command) {
    return fake::Printed{command.argv[0].starts_with("slow") ? "case a 200\n" : "case a 100\n"};
  };
  const CommitSettings settings;
  CommitComparer comparer(workshop, plan, plan.benchmarks[0], settings);
  comparer.focus_on(comparer.compare("good", "slow").comparisons.at(0));
  BOOST_TEST((comparer.test("good", "fine").finding == Finding::good));
  BOOST_TEST((comparer.test("good", "slow too").finding == Finding::bad));
  BOOST_TEST((comparer.test("good", "broken").finding == Finding::untestable));
  BOOST_TEST(std::ranges::count(workshop.calls, "build good") == 1);
  BOOST_TEST(workshop.jobs.at(0).policy.seed != workshop.jobs.at(1).policy.seed);
}

BOOST_AUTO_TEST_SUITE_END()
