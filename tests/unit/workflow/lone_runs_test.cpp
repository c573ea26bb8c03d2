#include <boost/test/unit_test.hpp>

#include "support/fake_workshop.hpp"
#include "text/json.hpp"
#include "workflow/score.hpp"
#include "workflow/stress.hpp"

using namespace tandem;

namespace {

struct Heard : ScoreListener {
  std::vector<std::string> names;

  void starting(const std::string& /*command*/) override {}
  void finished(const Benchmark& /*benchmark*/, const std::string& name,
                const ScoredCase& /*scored*/) override {
    names.push_back(name);
  }
  void note(const std::string& /*text*/) override {}
  void conclude(const ScoreTotals& /*totals*/) override {}
};

Benchmark scored_benchmark(const std::string& name) {
  return {.name = name, .program = {.args = {name}}, .job = {.harness = fake::printed_times()}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(lone_runs)

BOOST_AUTO_TEST_CASE(a_failed_benchmark_costs_no_other_its_score) {
  const TemporaryDirectory folder;
  const Plan plan{.benchmarks = {scored_benchmark("crashes"), scored_benchmark("works")}};
  fake::RecordingWorkshop workshop;
  workshop.behaviour = [runs = 0](const Command& command) mutable {
    return command.argv[1] == "crashes" ? fake::Printed{"", 1}
                                        : fake::Printed{"case a " + std::to_string(++runs * 10) + "\n"};
  };
  Heard heard;
  const ScoreTotals totals =
      run_scoring(workshop, plan, {.repeat = 3, .json_file = folder.path() / "s.json"}, heard);
  BOOST_TEST((totals.scored == 1 && totals.failed == 1 && totals.status() == ExitStatus::failed));
  BOOST_TEST(heard.names.size() == 2U);
  const auto sheet = Json::parse(read_bytes(folder.path() / "s.json").value_or(""), "sheet");
  BOOST_TEST(sheet.at("works").members().at(0).second.string() == "20");
}

BOOST_AUTO_TEST_CASE(a_request_that_cannot_work_is_refused_before_anything_is_built) {
  const Plan plan{.benchmarks = {scored_benchmark("a")}};
  fake::RecordingWorkshop workshop;
  Heard heard;
  BOOST_CHECK_THROW(run_scoring(workshop, plan, {.choice = {.variant = "absent"}}, heard), UsageError);
  BOOST_CHECK_THROW(run_scoring(workshop, plan, {.launcher_args = {"-Xmx1g"}}, heard), UsageError);
  const Plan stressed{.stress_runs = {{.name = "s", .failure_patterns = {"("}}}};
  BOOST_CHECK_THROW(run_stress(workshop, stressed, {.name = "s"}), UsageError);
  BOOST_TEST(workshop.calls.empty());
}

BOOST_AUTO_TEST_CASE(a_stress_run_stops_at_the_first_iteration_that_fails) {
  const TemporaryDirectory folder;
  Plan plan{.project = {.build_dir = folder.path()},
            .benchmarks = {scored_benchmark("a")},
            .stress_runs = {{.name = "s",
                             .benchmark = "a",
                             .program = {.args = {"<ITERATION>"}},
                             .repeat = 9,
                             .failure_patterns = {"corrupt"}}}};
  plan.benchmarks[0].job.policy = {.timeout = Seconds(2), .core = 0};
  fake::RecordingWorkshop workshop;
  workshop.behaviour = [](const Command& command) {
    return fake::Printed{command.argv.back() == "4" ? "case a 1\ncorrupt\n" : "case a 1\n"};
  };
  std::uint64_t passed = 0;
  const auto outcome =
      run_stress(workshop, plan, {.name = "s", .on_passed = [&](std::uint64_t one) { passed = one; }});
  BOOST_TEST((passed == 3 && outcome.reached == 4 && outcome.status() == ExitStatus::failed));
  BOOST_TEST_REQUIRE(workshop.launches.size() == 4U);
  BOOST_TEST((!workshop.launches[0].core && workshop.launches[0].timeout == Seconds(20)));
}

BOOST_AUTO_TEST_SUITE_END()
