#include <boost/test/unit_test.hpp>
#include <cmath>
#include <sstream>

#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/outline.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "text/strings.hpp"

using namespace tandem;

namespace {

Comparison moved_row(const std::string& name, Verdict verdict, double change,
                     const std::string& metric = "time") {
  return {.benchmark = "b",
          .case_name = name,
          .old_variant = "old",
          .new_variant = "new",
          .metric = {metric, "ns"},
          .gated = metric == "time",
          .verdict = verdict,
          .change = change};
}

template <class Write>
std::string written(Write write, const Results& results) {
  std::ostringstream out;
  write(out, results);
  return out.str();
}

void write_quietly(std::ostream& out, const Results& results) {
  write_terminal(out, results, {.quiet = true});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(outline)

BOOST_AUTO_TEST_CASE(failures_come_first_and_then_the_largest_changes) {
  Results results{.comparisons = {moved_row("same", Verdict::unchanged, 0),
                                  moved_row("small", Verdict::regressed, 0.1),
                                  moved_row("large", Verdict::regressed, 0.9),
                                  moved_row("fails", Verdict::inconclusive, 0)}};
  results.comparisons[3].fails = true;
  const Outline outline(results);
  std::string order;
  for (const Comparison* row : outline.by_importance()) {
    order += row->case_name + " ";
  }
  BOOST_TEST(order == "fails large small same ");
}

BOOST_AUTO_TEST_CASE(a_metric_that_only_repeats_time_is_left_out) {
  const Results results{.comparisons = {moved_row("a", Verdict::regressed, 1),
                                        moved_row("a", Verdict::regressed, 1, "cpu-time"),
                                        moved_row("a", Verdict::unchanged, 0, "max-rss"),
                                        moved_row("a", Verdict::unchanged, 0, "gc-time")}};
  const Outline outline(results);
  BOOST_TEST(!outline.is_notable(results.comparisons[1]));
  BOOST_TEST(!outline.is_notable(results.comparisons[2]));
  BOOST_TEST(outline.is_notable(results.comparisons[3]));
}

BOOST_AUTO_TEST_CASE(the_geometric_mean_leaves_out_what_was_not_compared) {
  const Results results{.comparisons = {moved_row("a", Verdict::regressed, 3),
                                        moved_row("b", Verdict::unchanged, 0),
                                        moved_row("c", Verdict::added, 9)}};
  const GeometricMean mean = Outline(results).geometric_means().at(0);
  BOOST_TEST((std::abs(mean.change - 1) < 1e-12 && mean.cases == 2 && mean.left_out == 1));
}

BOOST_AUTO_TEST_CASE(reports_show_what_was_decided_and_decide_nothing) {
  Results results{.comparisons = {moved_row("a", Verdict::regressed, 1)}};
  BOOST_TEST(written(write_quietly, results).empty());
  BOOST_TEST(!contains(written(write_junit, results), "<failure"));
  results.comparisons[0].fails = true;
  BOOST_TEST(describe_outcome(Outline(results)).starts_with("Failed"));
  BOOST_TEST(contains(written(write_junit, results), "<failure"));
}

BOOST_AUTO_TEST_CASE(a_name_cannot_end_the_pages_script) {
  const std::string page =
      written(write_html, {.comparisons = {moved_row("</script><b>", Verdict::unchanged, 0)}});
  BOOST_TEST(!contains(page, "</script><b>"));
  BOOST_TEST(contains(page, R"(\u003c/script>\u003cb>)"));
}

BOOST_AUTO_TEST_CASE(the_reading_as_built_says_what_other_layouts_made_of_it) {
  const auto said = [](Verdict verdict, double change, Verdict built, double as_built) {
    Comparison row = moved_row("a", verdict, change);
    row.threshold = 0.05;
    row.interval = {change - 0.01, change + 0.01};
    row.as_built = {built, as_built};
    return describe_as_built(row);
  };
  BOOST_TEST(said(Verdict::regressed, 0.1, Verdict::regressed, 0.1).ends_with("bore out"));
  BOOST_TEST(said(Verdict::regressed, 0.1, Verdict::unchanged, 0.01).ends_with("showed more"));
  BOOST_TEST(said(Verdict::improved, -0.34, Verdict::improved, -0.1).ends_with("showed more"));
  BOOST_TEST(said(Verdict::improved, -0.1, Verdict::improved, -0.34).ends_with("showed less"));
  BOOST_TEST(said(Verdict::regressed, 0.1, Verdict::improved, -0.1).ends_with("showed otherwise"));
  BOOST_TEST(
      said(Verdict::inconclusive, -0.045, Verdict::improved, -0.1).ends_with("one layout of the code"));
  BOOST_TEST(said(Verdict::unchanged, 0, Verdict::regressed, 0.1).ends_with("did not bear it out"));
  BOOST_TEST(said(Verdict::unchanged, 0, Verdict::unchanged, 0.01) == "");
}

BOOST_AUTO_TEST_CASE(brief_looks_alone_have_no_mean) {
  Results results{
      .benchmarks = {{.name = "b"}},
      .comparisons = {moved_row("x", Verdict::unchanged, 0.01), moved_row("y", Verdict::unchanged, 0.02)}};
  results.comparisons[0].interval = {-0.01, 0.03};
  results.comparisons[1].interval.reset();
  BOOST_TEST(Outline(results).geometric_means().size() == 1U);
  results.comparisons[0].interval.reset();
  BOOST_TEST(Outline(results).geometric_means().empty());
}

BOOST_AUTO_TEST_CASE(a_narrow_terminal_loses_the_columns_that_say_least) {
  Comparison row = moved_row("parse/large", Verdict::regressed, 0.2);
  row.old_value = 100;
  row.new_value = 120;
  const auto first_line = [&](std::size_t width) {
    std::ostringstream out;
    write_terminal(out, {.benchmarks = {{.name = "b"}}, .comparisons = {row}}, {.width = width});
    return out.str().substr(0, out.str().find('\n'));
  };
  const std::string whole = first_line(200);
  BOOST_TEST((first_line(whole.size()) == whole && contains(whole, "(+20")), whole);
  const std::string shorter = first_line(whole.size() - 1);
  BOOST_TEST((contains(shorter, "->") && !contains(shorter, "(+20")), shorter);
  BOOST_TEST(first_line(10).starts_with("regressed  parse/large  +20.0%"));
  BOOST_TEST(!contains(first_line(10), "->"));
  std::ostringstream out;
  write_terminal(out, {.benchmarks = {{.name = "b"}}, .comparisons = {row}}, {.width = 10});
  BOOST_TEST(contains(out.str(), "\n    does not fail the run\n"), out.str());
  row.change.reset();
  BOOST_TEST(contains(first_line(10), "->"));
}

BOOST_AUTO_TEST_SUITE_END()
