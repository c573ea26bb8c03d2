#include <boost/test/unit_test.hpp>
#include <map>

#include "harness/harness.hpp"
#include "measure/measure.hpp"
#include "measure/rows.hpp"
#include "measure/saved_runs.hpp"
#include "report/wording.hpp"
#include "support/fake_executor.hpp"
#include "text/strings.hpp"

using namespace tandem;

namespace {

using Verdicts = std::map<std::string, std::string_view>;

Verdicts gate_verdicts(const Results& results) {
  Verdicts verdicts;
  for (const Comparison& row : results.comparisons) {
    if (row.gated) {
      verdicts[row.case_name] = to_string(row.verdict);
    }
  }
  return verdicts;
}

Job two_sides() {
  return {.name = "b",
          .sides = {{.info = {"old"}, .command = {{"old"}}}, {.info = {"new"}, .command = {{"new"}}}},
          .harness = fake::printed_times()};
}

struct Live {
  std::vector<Launch> launches;

  Results run(const Job& job, const fake::Printed& before, const fake::Printed& after) {
    fake::RecordingExecutor executor(
        launches, [&](const Command& command) { return command.argv[0] == "old" ? before : after; });
    return measure(job, executor);
  }
};

Observation parsed_twice(const std::string& text) {
  const TemporaryDirectory folder;
  write_atomically(folder.path() / "log", text + text);
  return make_harness(fake::printed_times())->parse({folder.path() / "log", "log"});
}

CaseObservation with_metrics(const std::vector<Metric>& metrics) {
  CaseObservation observed{.name = "a"};
  for (const Metric& metric : metrics) {
    observed.samples.push_back({metric, {10, 10, 10}});
  }
  return observed;
}

/// The notes of a case that has only this gate, as one text.
std::string notes_on(Series series) {
  series.metric = {"time", "ns"};
  series.gated = true;
  series.quick.assign(8, {100, 100});
  const Job job = two_sides();
  const Gating gating(job.policy);
  const SideState side{.presence = Presence::present};
  Measured measured{.job = job, .gating = gating, .cases = {{.name = "a", .sides = {side, side}}}};
  measured.findings.cases["a"].series = {series};
  return join_parts(to_rows(measured, {}).at(0).notes, "; ");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rows)

BOOST_AUTO_TEST_CASE(live_and_saved_runs_give_the_same_verdicts) {
  const std::string before = "case same 10\ncase slower 10\ncase faster 20\ncase gone 1\n";
  const std::string after = "case same 10\ncase slower 20\ncase faster 10\ncase fresh 1\n";
  const Verdicts expected{{"t/same", "unchanged"},
                          {"t/slower", "regressed"},
                          {"t/faster", "improved"},
                          {"t/gone", "removed"},
                          {"t/fresh", "added"}};
  BOOST_TEST((gate_verdicts(Live().run(two_sides(), {before}, {after})) == expected));
  BOOST_TEST((gate_verdicts(compare_saved_runs(two_sides(), parsed_twice(before), parsed_twice(after))) ==
              expected));
}

BOOST_AUTO_TEST_CASE(a_row_says_when_its_figures_tell_less_than_its_rounds_did) {
  const std::vector<Round> some{{100, 90}};
  const auto gain = [&](double near_end) {
    return notes_on(
        {.unconfirmed_layouts = some, .judgement = {Verdict::improved, -0.12, {{-0.22, near_end}}}});
  };
  BOOST_TEST((contains(gain(-0.002), "last layouts alone") && gain(-0.06).empty()));
  const auto open = [&](double low) {
    return notes_on({.thorough = some, .judgement = {Verdict::inconclusive, 0.09, {{low, 0.2}}}});
  };
  BOOST_TEST((contains(open(0.001), "can understate") && !contains(open(-0.01), "can understate")));
}

BOOST_AUTO_TEST_CASE(rounds_in_other_layouts_count_among_those_that_see_a_slow_run) {
  BOOST_TEST(contains(notes_on({.judgement = {Verdict::unchanged}}), "fewer than 16 rounds"));
  BOOST_TEST(notes_on({.relinked_rounds = 8, .judgement = {Verdict::unchanged}}).empty());
}

BOOST_AUTO_TEST_CASE(each_round_runs_both_sides_in_the_reverse_order_of_the_last) {
  Job job = two_sides();
  job.policy.rounds = 6;
  Live live;
  live.run(job, {"case a 1\n"}, {"case a 1\n"});
  BOOST_TEST_REQUIRE(live.launches.size() >= 12U);
  const auto rounds = std::span(live.launches).last(12);
  for (std::size_t first = 0; first < rounds.size(); first += 4) {
    BOOST_TEST(rounds[first].command.argv[0] != rounds[first + 1].command.argv[0]);
    BOOST_TEST(rounds[first].command.argv[0] == rounds[first + 3].command.argv[0]);
  }
}

BOOST_AUTO_TEST_CASE(only_a_broken_new_side_fails_the_run) {
  BOOST_TEST((exit_status(Live().run(two_sides(), {"case a 1\n"}, {"", 1})) == ExitStatus::failed));
  BOOST_TEST((exit_status(Live().run(two_sides(), {"", 1}, {"case a 1\n"})) == ExitStatus::passed));
}

BOOST_AUTO_TEST_CASE(a_gate_may_appear_but_not_vanish) {
  Job job = two_sides();
  job.policy.gates = {{"hits"}};
  const CaseObservation plain = with_metrics({{"time", "ns"}});
  CaseObservation counting = with_metrics({{"time", "ns"}, {"hits", "count"}});
  BOOST_TEST(gate_verdicts(compare_saved_runs(job, {plain}, {counting})).at("a") == "added");
  CaseObservation other = counting;
  other.name = "b";
  BOOST_TEST(gate_verdicts(compare_saved_runs(job, {counting}, {plain, other})).at("a") == "error");
}

BOOST_AUTO_TEST_CASE(a_saved_metric_in_a_unit_that_cannot_be_converted_is_a_new_one) {
  const Results results = compare_saved_runs(two_sides(), {with_metrics({{"score", "ops/s"}})},
                                             {with_metrics({{"score", "bytes"}})});
  BOOST_TEST(gate_verdicts(results).at("a") == "added");
  BOOST_TEST(results.comparisons[0].notes.at(0) == "the unit of score changed from ops/s to bytes");
}

BOOST_AUTO_TEST_SUITE_END()
