#include <boost/test/unit_test.hpp>
#include <string>

#include "process/files.hpp"
#include "project/jobs.hpp"
#include "project/selection.hpp"
#include "project/variants.hpp"
#include "text/choices.hpp"
#include "text/strings.hpp"

using namespace tandem;

namespace {

/// Each declaration is its kind, its name, and then keywords and values in turn.
Plan plan_of(std::vector<std::vector<std::string>> declarations) {
  const TemporaryDirectory build;
  std::vector<std::string> project{"project", "p"};
  for (std::size_t number = 0; number < declarations.size(); ++number) {
    project.insert(project.end(), {"DECLARATIONS", std::to_string(number)});
  }
  declarations.push_back(project);
  for (std::size_t number = 0; auto words : declarations) {
    const std::string file = words[0] == "project" ? "project" : std::to_string(number++) + "-";
    words.insert(words.begin() + 1, "name");
    words.insert(words.begin(), {"tandem-plan", "1", "source-dir", "/src", "build-dir", "/build", "kind"});
    std::string text;
    for (const auto& word : words) {
      text += word + '\x1e';
    }
    write_atomically(build.path() / "tandem/plan" / file, text + "end\x1e\x1e");
  }
  return load_plan(build.path());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(plans)

BOOST_AUTO_TEST_CASE(a_benchmark_is_read_into_its_program_and_its_job) {
  const Plan plan = plan_of({{"benchmark", "b", "TARGET", "t", "DEPENDS", "d", "WORKING_DIRECTORY", "w",
                              "DATA", "../in", "THRESHOLD", "2%", "SCORES", "s=(x)"}});
  const Benchmark& benchmark = plan.benchmarks.at(0);
  BOOST_TEST((benchmark.program.needed_targets() == std::vector<std::string>{"t", "d"}));
  BOOST_TEST(benchmark.program.directory == "/build/w");
  const Job job = declared_job(plan, benchmark, "Debug");
  BOOST_TEST((job.name == "b.Debug" && job.policy.threshold == 0.02 && job.harness.name == "regex"));
  BOOST_TEST(job.data.at(0) == fs::absolute("/in"));
}

BOOST_AUTO_TEST_CASE(a_keyword_that_nothing_reads_is_refused) {
  for (const char* kind : {"benchmark", "variant", "pgo", "device", "stress"}) {
    BOOST_CHECK_EXCEPTION(plan_of({{kind, "x", "TRESHOLD", "2%"}}), UsageError,
                          [](const UsageError& error) { return contains(error.what(), "TRESHOLD"); });
  }
}

BOOST_AUTO_TEST_CASE(a_bad_value_fails_only_its_own_benchmark) {
  const Plan plan = plan_of({{"benchmark", "bad", "BUDGET", "soon"}, {"benchmark", "good"}});
  BOOST_CHECK_THROW(declared_job(plan, plan.benchmarks[0]), UsageError);
  BOOST_CHECK_NO_THROW(declared_job(plan, plan.benchmarks[1]));
}

BOOST_AUTO_TEST_CASE(a_bad_variant_or_stress_run_fails_only_when_it_is_used) {
  const Plan plan = plan_of({{"variant", "v", "ENVIRONMENT", ""},
                             {"pgo", "p", "TRAIN", "b=2000000"},
                             {"stress", "s", "REPEAT", "2000000000"},
                             {"variant", "fine"}});
  BOOST_CHECK_NO_THROW(variant_recipe(plan, "fine"));
  BOOST_CHECK_THROW(variant_recipe(plan, "v"), UsageError);
  BOOST_CHECK_THROW(pgo_of(plan, "p"), UsageError);
  BOOST_CHECK_THROW(find_stress_run(plan, "s"), UsageError);
}

BOOST_AUTO_TEST_CASE(the_false_alarm_rate_is_shared_among_the_tests_that_can_fail) {
  const Plan plan = plan_of({{"benchmark", "a", "CONFIGS", "Debug", "CONFIGS", "Release"},
                             {"benchmark", "b", "REPORT_ONLY", "TRUE"},
                             {"benchmark", "c", "SKIP", "why"}});
  BOOST_TEST(declared_job(plan, plan.benchmarks[0]).policy.false_alarm_rate == 0.005);
}

BOOST_AUTO_TEST_CASE(a_derived_variant_adds_to_lists_and_replaces_choices) {
  const Plan plan = plan_of(
      {{"pgo", "fast", "AT_BASELINE", "TRUE", "FLAGS", "-O2 -g", "BUILD_TYPE", "Debug", "TRAIN", "b=3"},
       {"variant", "faster", "FROM", "fast", "GIT_REF", "v1", "FLAGS", "-O3"},
       {"variant", "loop", "FROM", "loop"}});
  const Recipe recipe = variant_recipe(plan, "faster");
  BOOST_TEST((recipe.flags == std::vector<std::string>{"-O2", "-g", "-O3"}));
  BOOST_TEST((recipe.git_ref == "v1" && !recipe.at_baseline && recipe.build_type == "Debug"));
  BOOST_TEST(pgo_of(plan, "faster")->trainers.at(0).weight == 3U);
  BOOST_CHECK_THROW(variant_recipe(plan, "loop"), UsageError);
}

BOOST_AUTO_TEST_CASE(benchmarks_are_selected_by_group_name_or_prefix) {
  const Plan plan = plan_of({{"benchmark", "x.a", "GROUP", "g"},
                             {"benchmark", "x.b", "GROUP", "g", "OPT_IN", "TRUE"},
                             {"benchmark", "xy"},
                             {"suite-member", "z", "GROUP", "g", "OFF", "too slow"}});
  const auto selected = [&](const Selection& selection) {
    return names_of(select_benchmarks(plan, selection), &Benchmark::id);
  };
  BOOST_TEST((selected({}) == std::vector<std::string>{"g:x.a", "xy"}));
  BOOST_TEST((selected({{"xy", "x", "g"}}) == std::vector<std::string>{"xy", "g:x.a", "g:x.b"}));
  BOOST_CHECK_EXCEPTION(selected({{"z"}}), UsageError,
                        [](const UsageError& error) { return contains(error.what(), "too slow"); });
}

BOOST_AUTO_TEST_SUITE_END()
