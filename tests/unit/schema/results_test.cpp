#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <sstream>

#include "process/files.hpp"
#include "schema/results_json.hpp"
#include "schema/results_merge.hpp"

using namespace tandem;

namespace {

std::string as_json(const Results& results) {
  std::ostringstream out;
  write_results_json(out, results);
  return out.str();
}

Results read_back(const std::string& text) {
  const TemporaryDirectory folder;
  write_atomically(folder.path() / "r.json", text);
  return read_results(folder.path() / "r.json");
}

Results shard_of(int index, int count, std::vector<Comparison> rows) {
  return {.benchmarks = {{.name = "b", .policy = {.shard = {index, count}}}}, .comparisons = std::move(rows)};
}

Comparison row_with(Verdict verdict, bool fails = false) {
  return {.benchmark = "b", .case_name = std::string(to_string(verdict)), .verdict = verdict, .fails = fails};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(results)

BOOST_AUTO_TEST_CASE(what_is_written_is_read_back) {
  Results results = shard_of(2, 3, {row_with(Verdict::regressed)});
  results.benchmarks[0].policy.seed = ~std::uint64_t{0};
  results.comparisons[0].rounds = {{0.1, 1e300, false}};
  results.comparisons[0].failure = {"why", "how", "\xFF"};
  const Results back = read_back(as_json(results));
  BOOST_TEST(back.benchmarks.at(0).policy.seed == ~std::uint64_t{0});
  const Comparison& row = back.comparisons.at(0);
  BOOST_TEST((!row.fails && row.rounds.at(0).old_value == 0.1 && !row.rounds[0].old_first));
  BOOST_TEST(row.failure.value_or(Failure()).output == "\uFFFD");
  BOOST_TEST(as_json(back) == as_json(results));
}

BOOST_AUTO_TEST_CASE(a_row_without_its_policy_is_judged_by_the_default) {
  const auto file = [](const std::string& row) {
    return R"({"format": "tandem-results", "version": 1, "comparisons": [{"benchmark": "b", )" + row + "}]}";
  };
  const Comparison row = read_back(file(R"("case": "c", "verdict": "regressed")")).comparisons.at(0);
  BOOST_TEST((row.fails && row.threshold == 0.05));
  BOOST_CHECK_THROW(read_back(file(R"("case": "c")")), Error);
}

BOOST_AUTO_TEST_CASE(an_error_wins_and_measuring_nothing_is_no_pass) {
  const auto status = [](std::vector<Comparison> rows) {
    return exit_status(shard_of(1, 1, std::move(rows)));
  };
  BOOST_TEST(
      (status({row_with(Verdict::regressed, true), row_with(Verdict::error, true)}) == ExitStatus::failed));
  BOOST_TEST(
      (status({row_with(Verdict::regressed, true), row_with(Verdict::error)}) == ExitStatus::regressed));
  BOOST_TEST((status({row_with(Verdict::skipped)}) == ExitStatus::skipped));
  BOOST_TEST((status({}) == ExitStatus::failed));
  BOOST_TEST((exit_status(shard_of(1, 2, {})) == ExitStatus::passed));
  Results interrupted = shard_of(1, 1, {row_with(Verdict::unchanged)});
  interrupted.benchmarks[0].interrupted = true;
  BOOST_TEST((exit_status(interrupted) == ExitStatus::failed));
}

BOOST_AUTO_TEST_CASE(a_missing_shard_fails_a_merge_that_expects_all) {
  const std::vector parts{shard_of(1, 3, {row_with(Verdict::unchanged)}), shard_of(3, 3, {})};
  BOOST_TEST(std::ranges::count_if(merge_results(parts, ExpectedShards::all).comparisons, is_shard_problem) ==
             1);
  BOOST_TEST((exit_status(merge_results(parts, ExpectedShards::any)) == ExitStatus::passed));
}

BOOST_AUTO_TEST_SUITE_END()
