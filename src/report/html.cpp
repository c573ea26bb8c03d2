#include "report/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>

#include "model/version.hpp"
#include "report/numbers.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"
#include "text/json_writer.hpp"

// The page's script only lays out and plots: every word and figure is made here, as for the other reports.
// assets/page.d.ts describes the data.

namespace tandem {
namespace {

constexpr std::string_view page_style =
#include "report/assets/page.css.inc"
    ;
constexpr std::string_view page_body =
#include "report/assets/page.html.inc"
    ;
constexpr std::string_view page_scripts[] = {
#include "report/assets/elements.js.inc"
    ,
#include "report/assets/plots.js.inc"
    ,
#include "report/assets/details.js.inc"
    ,
#include "report/assets/table.js.inc"
    ,
#include "report/assets/page.js.inc"
};

constexpr std::size_t most_plotted_rounds = 200;
constexpr std::size_t page_output_lines = 100;

/// Finer than a plot can show, and a third of the digits.
double for_plot(double number) { return std::round(number * 1e5) / 1e5; }

void write_page_rounds(JsonWriter& json, const Comparison& row) {
  std::vector<std::size_t> plotted;
  const std::size_t stride = (row.rounds.size() + most_plotted_rounds - 1) / most_plotted_rounds;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (std::size_t index = 0; index < row.rounds.size(); index += stride) {
    const Round& round = row.rounds[index];
    if (std::isfinite(round.old_value) && std::isfinite(round.new_value)) {
      plotted.push_back(index);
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
  json.key("plot").object([&] {
    json.field("least", format_value(least, row.metric.unit));
    json.field("most", format_value(most, row.metric.unit));
    json.field("stride", stride);
    json.key("old").array(plotted,
                          [&](std::size_t index) { json.value(height(row.rounds[index].old_value)); });
    json.key("new").array(plotted,
                          [&](std::size_t index) { json.value(height(row.rounds[index].new_value)); });
  });
}

void write_page_functions(JsonWriter& json, const std::vector<FunctionChange>& functions) {
  json.key("functions").array(functions, [&](const FunctionChange& change) {
    const auto figures = figures_of(change);
    json.value(Lines{printable_line(change.function), describe_place(change.file, change.line),
                     figures.old_value, figures.new_value,
                     join_parts({figures.difference, figures.change}, " ")});
  });
}

void write_page_row(JsonWriter& json, const Outline& outline, const Comparison& row) {
  const auto figures = figures_of(row);
  json.field("benchmark", printable_line(row.benchmark));
  json.field("name", printable_line(row.case_name));
  json.field("old", printable_line(row.old_variant));
  json.field("new", printable_line(row.new_variant));
  json.field("metric", printable_line(row.metric.name));
  json.field("verdict", to_string(row.verdict));
  json.field("fails", row.fails);
  json.field("main", outline.is_main(row));
  json.field("notable", outline.is_notable(row));
  json.field("threshold", row.threshold);
  json.field("change", row.change ? std::optional(for_plot(*row.change)) : std::nullopt);
  json.field("value", row.new_value ? row.new_value : row.old_value);
  json.field("rounds", row.rounds.size());
  if (row.interval) {
    json.field("interval", std::vector{for_plot(row.interval->low), for_plot(row.interval->high)});
  }
  json.field("figures", Lines{figures.change, figures.interval, figures.old_value, figures.new_value,
                              figures.difference});
  json.field("remarks", remarks_on(outline, row));
  Lines notes{describe_precision(row), describe_schedule(row)};
  for (const auto& note : row.notes) {
    notes.push_back(printable(note));
  }
  std::erase(notes, "");
  json.field("notes", notes);
  if (row.failure) {
    json.field("failure", describe_failure(*row.failure, page_output_lines));
  }
  if (!row.reproduce.empty()) {
    json.field("reproduce", printable(row.reproduce));
  }
  write_page_functions(json, row.functions);
  write_page_rounds(json, row);
  json.key("narrowing").array(row.narrowing, [&](const IntervalStep& step) {
    json.value(std::vector<double>{static_cast<double>(step.rounds), for_plot(step.interval.low),
                                   for_plot(step.interval.high)});
  });
}

void write_page_pgo(JsonWriter& json, const PgoSummary& summary) {
  const auto write_name = [&](const std::string& name) { json.value(printable_line(name)); };
  json.field("variant", printable_line(summary.variant));
  json.field("summary", describe_pgo(summary));
  json.field("profile", printable_line(summary.profile));
  json.key("stale").array(summary.stale, write_name);
  json.key("untrained").array(summary.untrained, write_name);
  json.key("blocks").array(summary.hot_blocks, [&](const HotBlock& block) {
    json.value(
        Lines{(block.estimated ? "about " : "") + format_value(static_cast<double>(block.count), "count"),
              printable_line(block.function), printable_line(block.block),
              describe_place(block.file, block.line), printable_line(block.statement)});
  });
}

void write_page_facts(JsonWriter& json, const Results& results) {
  const auto fact = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) {
      json.value(Lines{printable_line(name), printable_line(value)});
    }
  };
  json.key("facts").array([&] {
    fact("started", results.started);
    for (const auto& [name, description] : results.machine) {
      fact(name, description);
    }
    for (const auto& run : results.benchmarks) {
      fact(run.name, describe_settings(run));
    }
    fact("report", fmt::format("Tandem {}", driver_version));
  });
}

void write_page_data(std::ostream& out, const Outline& outline) {
  const Results& results = outline.results();
  JsonWriter json(out, {.spread_depth = 2, .inside_html = true});
  json.object([&] {
    json.field("severalPairs", outline.has_several_pairs());
    json.field("variants", describe_variants(results));
    json.field("notes", describe_benchmark_notes(results));
    json.key("rows").objects(outline.by_importance(),
                             [&](const Comparison* row) { write_page_row(json, outline, *row); });
    json.key("means").array(outline.geometric_means(), [&](const GeometricMean& mean) {
      json.value(Lines{outline.title(mean), describe_metric(mean.metric), format_change(mean.change),
                       std::to_string(mean.cases), std::to_string(mean.left_out)});
    });
    json.key("pgo").objects(results.pgo, [&](const PgoSummary& summary) { write_page_pgo(json, summary); });
    write_page_facts(json, results);
  });
}

std::string_view outcome_class(const Outline& outline) {
  const auto status = outline.status();
  if (status == ExitStatus::failed || status == ExitStatus::regressed) {
    return "failed";
  }
  const auto doubts = outline.count(Verdict::inconclusive) + outline.count(Verdict::regressed) +
                      outline.count(Verdict::error);
  return status == ExitStatus::passed && doubts == 0 ? "passed" : "doubtful";
}

}  // namespace

void write_html(std::ostream& out, const Results& results) {
  const Outline outline(results);
  std::ostringstream plain;
  write_terminal(plain, results, {});
  out << fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Tandem: {outcome}</title>
<style>
{style}</style>
</head>
<body>
<header class="{outcome_class}"><p>Tandem benchmark report</p><h1>{outcome}</h1>
<ul id="variants"></ul></header>
<pre id="plain">{plain}</pre>
{body}<script id="data" type="application/json">
)",
                     fmt::arg("outcome", describe_outcome(outline)), fmt::arg("style", page_style),
                     fmt::arg("outcome_class", outcome_class(outline)),
                     fmt::arg("plain", escape_markup(plain.str())), fmt::arg("body", page_body));
  write_page_data(out, outline);
  out << "</script>\n<script type=\"module\">\n";
  for (const auto script : page_scripts) {
    out << script;
  }
  out << "</script>\n</body>\n</html>\n";
}

}  // namespace tandem
