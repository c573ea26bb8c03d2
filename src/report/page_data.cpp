// Compiled alone: Boost.JSON's headers are slow to compile.
#include "report/page_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>
#include <cmath>
#include <sstream>

#include "model/version.hpp"
#include "report/charts.hpp"
#include "report/ladder.hpp"
#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"
#include "text/json.hpp"

namespace tandem {
namespace {

namespace json = boost::json;

constexpr std::size_t most_plotted_rounds = 200;
constexpr std::size_t page_output_lines = 100;

/// Finer than a plot can show, and a third of the digits.
double for_plot(double number) { return std::round(number * 1e5) / 1e5; }

template <class Range, class Convert>
json::array each(const Range& items, const Convert& convert) {
  json::array converted;
  for (const auto& item : items) {
    converted.push_back(json::value_from(convert(item)));
  }
  return converted;
}

void add_plot(const Comparison& row, json::object& to) {
  std::vector<Round> plotted;
  const std::size_t stride = (row.rounds.size() + most_plotted_rounds - 1) / most_plotted_rounds;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (std::size_t index = 0; index < row.rounds.size(); index += stride) {
    const Round& round = row.rounds[index];
    if (std::isfinite(round.old_value) && std::isfinite(round.new_value)) {
      plotted.push_back(round);
      least = std::min({least, round.old_value, round.new_value});
      most = std::max({most, round.old_value, round.new_value});
    }
  }
  if (plotted.empty()) {
    return;
  }
  const auto height = [&](double value) {
    return most > least ? std::round(200 * (value - least) / (most - least)) : 100;
  };
  to["plot"] = {{"least", format_value(least, row.metric.unit)},
                {"most", format_value(most, row.metric.unit)},
                {"stride", stride},
                {"old", each(plotted, [&](const Round& round) { return height(round.old_value); })},
                {"new", each(plotted, [&](const Round& round) { return height(round.new_value); })}};
}

Lines function_cells(const FunctionChange& change) {
  const auto figures = figures_of(change);
  return {printable_line(change.function), describe_place(change), figures.old_value, figures.new_value,
          join_parts({figures.difference, figures.change}, " ")};
}

std::vector<double> narrowing_point(const IntervalStep& step) {
  return {static_cast<double>(step.rounds), for_plot(step.interval.low), for_plot(step.interval.high)};
}

json::object page_row(const Outline& outline, const Comparison& row) {
  const auto figures = figures_of(row);
  Lines notes{describe_as_built(row), describe_schedule(row)};
  std::ranges::transform(other_notes(row), std::back_inserter(notes), printable);
  std::erase(notes, "");
  // NaN is written as null.
  json::object shown{{"benchmark", printable_line(row.benchmark)},
                     {"name", printable_line(row.case_name)},
                     {"old", printable_line(row.old_variant)},
                     {"new", printable_line(row.new_variant)},
                     {"metric", printable_line(row.metric.name)},
                     {"verdict", to_string(row.verdict)},
                     {"fails", row.fails},
                     {"main", outline.is_main(row)},
                     {"notable", outline.is_notable(row)},
                     {"threshold", row.threshold},
                     {"change", for_plot(row.change.value_or(NAN))},
                     {"value", row.new_value.value_or(row.old_value.value_or(NAN))},
                     {"rounds", row.rounds.size()},
                     {"round", row.as_built ? "layout" : "round"},
                     {"count", figures.rounds},
                     {"figures", json::array{figures.change, figures.interval, figures.old_value,
                                             figures.new_value, figures.difference}},
                     {"remarks", remarks_on(outline, row)},
                     {"doubt", describe_precision(row)},
                     {"notes", json::value_from(notes)},
                     {"functions", each(row.functions, function_cells)},
                     {"narrowing", each(row.narrowing, narrowing_point)}};
  if (row.interval) {
    shown["interval"] = json::array{for_plot(row.interval->low), for_plot(row.interval->high)};
  }
  if (!row.functions.empty()) {
    shown["counted"] = title_of_functions(row);
  }
  if (row.failure) {
    shown["failure"] = json::value_from(describe_failure(*row.failure, page_output_lines));
  }
  if (!row.reproduce.empty()) {
    shown["reproduce"] = printable(row.reproduce);
  }
  add_plot(row, shown);
  return shown;
}

Lines block_cells(const HotBlock& block) {
  return {(block.estimated ? "about " : "") + format_value(static_cast<double>(block.count), "count"),
          printable_line(block.function), printable_line(block.block), describe_place(block.file, block.line),
          printable_line(block.statement)};
}

json::object page_pgo(const PgoSummary& summary) {
  return {{"variant", printable_line(summary.variant)},
          {"summary", describe_pgo(summary)},
          {"profile", printable_line(summary.profile)},
          {"stale", each(summary.stale, printable_line)},
          {"untrained", each(summary.untrained, printable_line)},
          {"blocks", each(summary.hot_blocks, block_cells)}};
}

json::object page_ladder(const Ladder& ladder) {
  const LadderTable table = tabulate(ladder);
  return {{"title", table.title},
          {"headings", json::value_from(table.headings)},
          {"rows", json::value_from(table.rows)},
          {"best", ladder.worth_shipping},
          {"advice", table.advice}};
}

json::object page_point(const ChartPoint& point) {
  json::object shown{{"place", point.place},
                     {"value", point.value.value_or(NAN)},
                     {"figure", point.figure},
                     {"remark", point.remark},
                     {"verdict", point.verdict ? to_string(*point.verdict) : ""}};
  if (point.interval) {
    shown["interval"] = json::array{for_plot(point.interval->low), for_plot(point.interval->high)};
  }
  return shown;
}

json::object page_chart(const Chart& chart) {
  const auto page_line = [](const ChartLine& line) {
    return json::object{{"name", line.name}, {"points", each(line.points, page_point)}};
  };
  return {{"view", to_string(chart.view)},
          {"title", chart.title},
          {"threshold", chart.threshold.value_or(NAN)},
          {"labels", json::value_from(chart.labels)},
          {"lines", each(chart.lines, page_line)}};
}

/// What must be read before any row.
Lines page_warnings(const Results& results) {
  Results warned{.benchmarks = results.benchmarks};
  for (BenchmarkRun& run : warned.benchmarks) {
    run.notes.clear();
  }
  return describe_benchmark_notes(warned);
}

std::vector<Lines> page_facts(const Results& results) {
  std::vector<Lines> facts;
  const auto fact = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) {
      facts.push_back({printable_line(name), printable_line(value)});
    }
  };
  fact("started", results.started);
  for (const auto& [name, description] : results.machine) {
    fact(name, description);
  }
  for (const auto& run : results.benchmarks) {
    fact(run.name, describe_settings(run));
  }
  fact("report", fmt::format("Tandem {}", driver_version));
  return facts;
}

}  // namespace

std::string page_data(const Outline& outline) {
  const Results& results = outline.results();
  const auto mean_cells = [&](const GeometricMean& mean) {
    return Lines{outline.title(mean), describe_metric(mean.metric), format_change(mean.change),
                 std::to_string(mean.cases), std::to_string(mean.left_out)};
  };
  const Lines warnings = page_warnings(results);
  Lines notes = describe_benchmark_notes(results);
  std::erase_if(notes, [&](const std::string& note) { return std::ranges::count(warnings, note) > 0; });
  std::ostringstream text;
  write_json(text, {{"severalPairs", outline.has_several_pairs()},
                    {"variants", json::value_from(describe_variants(results))},
                    {"warnings", json::value_from(warnings)},
                    {"notes", json::value_from(notes)},
                    {"charts", each(charts_of(outline), page_chart)},
                    {"rows",
                     each(outline.by_importance(), [&](const auto* row) { return page_row(outline, *row); })},
                    {"means", each(outline.geometric_means(), mean_cells)},
                    {"ladders", each(ladders_of(results), page_ladder)},
                    {"pgo", each(results.pgo, page_pgo)},
                    {"facts", json::value_from(page_facts(results))}});
  return boost::algorithm::replace_all_copy(text.str(), "<", "\\u003c");
}

}  // namespace tandem
