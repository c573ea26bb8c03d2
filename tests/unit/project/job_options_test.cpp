#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <map>
#include <set>

#include "model/host.hpp"
#include "process/system.hpp"
#include "project/command_lines.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

using namespace tandem;

namespace {

const JobOption& with_flag(const std::string& flag) {
  const auto found = std::ranges::find(job_options(), flag, &JobOption::flag);
  BOOST_TEST_REQUIRE((found != job_options().end()), flag);
  return *found;
}

JobSettings settings_of(const std::map<std::string, std::string>& values) {
  JobSettings settings;
  for (const auto& [flag, value] : values) {
    settings.add(with_flag(flag), {{value}, flag});
  }
  return settings;
}

/// A value of the option's kind that is no default.
std::string example_for(const JobOption& option) {
  static const std::map<std::string, std::string> examples{
      {"", ""},
      {"N", "3"},
      {"PERCENT", "7%"},
      {"SECONDS", "1.5"},
      {"K/N", "2/3"},
      {"REGEX=PERCENT", "a=2%"},
      {"NAME[=PERCENT]", "cycles=2%"},
      {"NAME[:UNIT[:lower|higher]]=REGEX", "t:ms:lower=(x)"}};
  const std::string& kind = option.value_name;
  return examples.contains(kind) ? examples.at(kind)
         : contains(kind, "|")   ? kind.substr(kind.rfind('|') + 1)
                                 : fs::absolute("/x").generic_string();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(job_option_table)

BOOST_AUTO_TEST_CASE(every_option_prints_what_it_was_given_and_nothing_by_default) {
  std::set<std::string> spellings;
  for (const JobOption& option : job_options()) {
    BOOST_TEST_CONTEXT(option.keyword << ' ' << option.flag) {
      BOOST_TEST((option.keyword.empty() || spellings.insert(option.keyword).second));
      BOOST_TEST((option.flag.empty() || spellings.insert(option.flag).second));
      Job job{.sides = {{}}};
      BOOST_TEST(option.print(job).size() == (option.flag == "--seed" ? 1U : 0U));
      option.apply(job, {{example_for(option)}});
      // Its words have become part of the command line.
      auto printed = option.flag == "--args" ? job.sides[0].command.argv : option.print(job);
      printed.insert(printed.end(), option.flag == "--side-name" ? 1 : 0, job.sides[0].info.name);
      BOOST_TEST(printed == std::vector{example_for(option)}, boost::test_tools::per_element());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_bad_value_is_named_and_the_other_options_still_apply) {
  Job job;
  BOOST_CHECK_EXCEPTION(settings_of({{"--budget", "soon"}, {"--report-only", ""}}).apply_to(job), UsageError,
                        [](const UsageError& error) { return contains(error.what(), "--budget is 'soon'"); });
  BOOST_TEST(job.policy.report_only);
}

BOOST_AUTO_TEST_CASE(gates_replace_those_declared_and_other_lists_grow) {
  Job job{.policy = {.gates = {{"time"}}, .accepted = {"a"}}};
  settings_of({{"--metric", "cycles"}, {"--accept", "b"}}).apply_to(job);
  BOOST_TEST((job.policy.gates.size() == 1 && job.policy.gates[0].metric == "cycles"));
  BOOST_TEST(job.policy.accepted.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_core_must_exist_unless_it_is_a_devices) {
  Job job{.policy = {.core = allowed_cores().back()}};
  if (abilities().pinning) {
    BOOST_CHECK_NO_THROW(require_core(job));
  } else {
    BOOST_CHECK_THROW(require_core(job), UsageError);
  }
  job.policy.core = allowed_cores().back() + 1;
  BOOST_CHECK_THROW(require_core(job), UsageError);
  job.device = "ssh://board";
  BOOST_CHECK_NO_THROW(require_core(job));
}

BOOST_AUTO_TEST_CASE(a_reproduce_line_repeats_one_row_and_cannot_hide_it) {
  const Job job =
      job_from_command_lines({"A=1 old 'x y'", "new"}, settings_of({{"--harness", "google-benchmark"},
                                                                    {"--seed", "0"},
                                                                    {"--report-only", ""},
                                                                    {"--shard", "1/2"},
                                                                    {"--launcher", "nice"}}));
  Results results{
      .comparisons = {
          {.case_name = "a.b", .new_variant = "new", .threshold = 0.1, .verdict = Verdict::regressed}}};
  add_reproduce_commands(job, results);
  const auto words = split_words(results.comparisons[0].reproduce);
  const std::vector<std::string> expected{driver_path().generic_string(),
                                          "compare",
                                          "--harness",
                                          "google-benchmark",
                                          "--filter",
                                          R"(^a\.b$)",
                                          "--name",
                                          "new",
                                          "--threshold",
                                          "10%",
                                          "--seed",
                                          "0",
                                          "--launcher",
                                          "nice",
                                          "A=1 old 'x y'",
                                          "new"};
  BOOST_TEST(words == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()
