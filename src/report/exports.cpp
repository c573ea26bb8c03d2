// Compiled alone: Boost.JSON's headers are slow to compile.
#include "report/exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/value.hpp>
#include <ostream>

#include "report/wording.hpp"
#include "text/escape.hpp"
#include "text/json.hpp"
#include "text/quantities.hpp"

namespace tandem {
namespace {

// Bencher's limits are 1024 and 64; these leave room for " #2".
constexpr std::size_t bencher_name_bytes = 1016;
constexpr std::size_t bencher_measure_bytes = 58;

std::string csv_text(std::string_view bytes) {
  const auto text = printable(bytes);
  const auto first = text.find_first_not_of(" \t\n");
  const bool formula =
      first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return text.empty() ? "" : cell + '"';
}

std::string csv_number(const std::optional<double>& number) {
  return number ? fmt::format("{}", *number) : "";
}

/// The name under which a service keeps a case's history.
std::string series_name(const Outline& outline, const Comparison& row) {
  const auto name = join_parts({row.benchmark, row.case_name == row.benchmark ? "" : row.case_name}, "/");
  return printable_line((name.empty() ? "tandem" : name) +
                        (outline.has_several_pairs(row.benchmark) ? " (" + row.new_variant + ")" : ""));
}

bool has_new_value(const Outline& outline, const Comparison& row) {
  return row.new_value && outline.is_measured(row) && row.verdict != Verdict::skipped &&
         !(row.verdict == Verdict::error && row.fails);
}

/// The interval of the change, as bounds around the new value.
std::optional<Interval> bounds_of_new_value(const Comparison& row) {
  if (!row.new_value || !row.interval || !row.change || *row.change <= -1 || row.metric.exact) {
    return std::nullopt;
  }
  const double scale = *row.new_value / (1 + *row.change);
  const double first = scale * (1 + row.interval->low);
  const double second = scale * (1 + row.interval->high);
  return Interval{std::min(first, second), std::max(first, second)};
}

boost::json::object bencher_measures(const Rows& rows) {
  UniqueNames names;
  boost::json::object measures;
  for (const auto* row : rows) {
    const bool is_latency = row->metric.name == "time" && row->metric.unit == "ns";
    const auto name = row->metric.name.empty() ? "value" : printable_line(row->metric.name);
    auto& measure = measures[names.claim(is_latency ? "latency" : keep_start(name, bencher_measure_bytes))]
                        .emplace_object();
    measure["value"] = row->new_value.value_or(0);
    if (const auto bounds = bounds_of_new_value(*row)) {
      measure["lower_value"] = bounds->low;
      measure["upper_value"] = bounds->high;
    }
  }
  return measures;
}

}  // namespace

void write_csv(std::ostream& out, const Results& results) {
  const Outline outline(results);
  out << "benchmark,case,old,new,metric,unit,better,gated,threshold,verdict,fails,accepted,change,interval_"
         "low,"
         "interval_high,old_value,new_value,rounds,schedule,group,notes\n";
  for (const auto& row : results.comparisons) {
    Lines notes = row.notes;
    notes.insert(notes.begin(), row.failure ? row.failure->message : "");
    out << fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n",
                       csv_text(row.benchmark), csv_text(row.case_name), csv_text(row.old_variant),
                       csv_text(row.new_variant), csv_text(row.metric.name), csv_text(row.metric.unit),
                       row.metric.better == Better::lower ? "lower" : "higher", row.gated, row.threshold,
                       to_string(row.verdict), row.fails, row.accepted, csv_number(row.change),
                       row.interval ? csv_number(row.interval->low) : "",
                       row.interval ? csv_number(row.interval->high) : "", csv_number(row.old_value),
                       csv_number(row.new_value), row.rounds.size(), to_string(row.schedule),
                       csv_text(outline.benchmark(row.benchmark).group), csv_text(join_parts(notes, "; ")));
  }
}

void write_bencher(std::ostream& out, const Results& results) {
  const Outline outline(results);
  std::map<CaseKey, Rows> cases;
  for (const auto& row : results.comparisons) {
    if (has_new_value(outline, row)) {
      cases[case_key(row)].push_back(&row);
    }
  }
  UniqueNames names;
  boost::json::object document;
  for (const auto& [key, rows] : cases) {
    document[names.claim(keep_start(series_name(outline, *rows.front()), bencher_name_bytes))] =
        bencher_measures(rows);
  }
  write_json(out, std::move(document));
}

void write_github_benchmark(std::ostream& out, const Results& results, Better direction) {
  const Outline outline(results);
  UniqueNames names;
  boost::json::array entries;
  for (const auto& row : results.comparisons) {
    if (!has_new_value(outline, row) || row.metric.better != direction) {
      continue;
    }
    const auto metric = row.metric.name == "time" ? "" : " [" + printable_line(row.metric.name) + "]";
    boost::json::object entry{{"name", names.claim(series_name(outline, row) + metric)},
                              {"unit", printable_line(row.metric.unit)},
                              {"value", row.new_value.value_or(0)}};
    if (const auto bounds = bounds_of_new_value(row)) {
      entry["range"] = fmt::format("\u00b1 {:.3g}", (bounds->high - bounds->low) / 2);
    }
    entry["extra"] = describe_row(outline, row);
    entries.push_back(std::move(entry));
  }
  write_json(out, std::move(entries));
}

}  // namespace tandem
