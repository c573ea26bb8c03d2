#include "report/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The rows that have the same key, in the order in which the keys first come.
template <class Key>
std::vector<Rows> grouped_by(const Rows& rows, const Key& key) {
  std::map<std::string, std::size_t> places;
  std::vector<Rows> groups;
  for (const Comparison* row : rows) {
    const std::size_t place = places.try_emplace(key(*row), groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(row);
  }
  return groups;
}

std::string metric_key(const Comparison& row) { return row.metric.name; }
std::string label_key(const Comparison& row) { return row.at; }
bool has_ratio(const Comparison* row) { return row->change && *row->change > -1; }

double mean_ratio(const Rows& rows) {
  double logs = 0;
  for (const Comparison* row : rows) {
    logs += std::log1p(row->change.value_or(0));
  }
  return std::exp(logs / static_cast<double>(rows.size()));
}

Rows with_ratios(Rows rows) {
  std::erase_if(rows, [](const Comparison* row) { return !has_ratio(row); });
  return rows;
}

/// Draws the rows of one benchmark.
class ChartMaker {
 public:
  ChartMaker(const BenchmarkRun& run, Rows rows, std::vector<Chart>& charts)
      : run_(run), rows_(std::move(rows)), charts_(charts) {
    for (const Rows& step : grouped_by(rows_, label_key)) {
      places_.emplace(step.front()->at, labels_.size());
      labels_.push_back(printable_line(step.front()->at));
      const auto failed =
          std::ranges::find_if(step, [](const Comparison* row) { return row->failure.has_value(); });
      gaps_.push_back(failed == step.end() ? "not measured"
                                           : printable_line((*failed)->failure.value_or(Failure()).message));
    }
  }

  void add_history() {
    for (const Rows& of_metric : grouped_by(with_ratios(rows_), metric_key)) {
      auto cases = grouped_by(of_metric, [](const Comparison& row) { return row.case_name; });
      std::ranges::stable_sort(cases, std::greater{}, largest_move);
      if (cases.size() > 1) {
        add_mean_history(cases);
      }
      for (const Rows& of_case : cases) {
        Chart& chart = start_history(*of_case.front(), of_case.front()->case_name);
        chart.is_notable = cases.size() == 1 || largest_move(of_case) > 0;
        for (const Comparison* row : of_case) {
          const std::size_t place = places_.at(row->at);
          chart.lines[0].points[place] = {
              place,
              row->change,
              row->interval,
              join_parts({figures_of(*row).change, figures_of(*row).interval}, " "),
              "",
              row->verdict};
        }
      }
    }
  }

  void add_scan() {
    const auto own_stem = [](const Comparison& row) {
      return std::string(trimmed(std::string_view(row.case_name).substr(0, row.case_name.rfind(row.at))));
    };
    // The values may each have chosen one case.
    const auto case_count = grouped_by(rows_, [](const Comparison& row) { return row.case_name; }).size();
    const bool are_one = case_count == labels_.size() && grouped_by(rows_, own_stem).size() > 1;
    const auto stem = [&](const Comparison& row) { return are_one ? "" : own_stem(row); };
    for (const Rows& rows : grouped_by(
             with_ratios(rows_), [&](const Comparison& row) { return stem(row) + '\n' + row.metric.name; })) {
      Chart& chart =
          charts_.emplace_back(Chart{View::scan, title_of(*rows.front(), stem(*rows.front())), {}, labels_});
      const auto sides = grouped_by(rows, [](const Comparison& row) { return row.new_variant; });
      add_amounts(chart, sides.front(), &Comparison::old_variant, &Comparison::old_value);
      for (const Rows& side : sides) {
        add_amounts(chart, side, &Comparison::new_variant, &Comparison::new_value);
      }
    }
  }

  void add_ranking() {
    for (const Rows& of_metric : grouped_by(with_ratios(rows_), metric_key)) {
      const auto by_side = [](const Comparison& row) { return row.new_variant; };
      const std::size_t sides = grouped_by(of_metric, by_side).size();
      Rows common;
      for (const Rows& of_case : grouped_by(of_metric, [](const Comparison& row) { return row.case_name; })) {
        common.insert(common.end(), of_case.begin(),
                      of_case.size() == sides ? of_case.end() : of_case.begin());
      }
      if (!common.empty()) {
        rank(grouped_by(common, by_side));
      }
    }
  }

 private:
  static double largest_move(const Rows& rows) {
    double largest = 0;
    for (const Comparison* row : rows) {
      largest = std::max(largest, has_moved(*row) ? std::abs(row->change.value_or(0)) : 0);
    }
    return largest;
  }

  std::string title_of(const Comparison& row, const std::string& subject) const {
    return fmt::format("{} of {}", describe_metric(row.metric),
                       printable_line(join_parts({run_.name, subject == run_.name ? "" : subject}, " ")));
  }

  Chart& start_history(const Comparison& row, const std::string& subject) {
    ChartLine line;
    for (const std::string& why : gaps_) {
      line.points.push_back({.place = line.points.size(), .remark = why});
    }
    const std::string title =
        fmt::format("{}, against {}", title_of(row, subject), printable_line(row.old_variant));
    return charts_.emplace_back(Chart{View::history, title, row.threshold, labels_, {line}});
  }

  void add_mean_history(const std::vector<Rows>& cases) {
    Rows rows;
    for (const Rows& of_case : cases) {
      rows.insert(rows.end(), of_case.begin(), of_case.end());
    }
    Chart& chart = start_history(*rows.front(), fmt::format("(geometric mean of {} cases)", cases.size()));
    for (const Rows& step : grouped_by(rows, label_key)) {
      Lines counts;
      for (const Verdict verdict : {Verdict::regressed, Verdict::improved, Verdict::inconclusive}) {
        const auto count = std::ranges::count(step, verdict, &Comparison::verdict);
        counts.push_back(count == 0 ? "" : fmt::format("{} {}", count, to_string(verdict)));
      }
      const std::size_t place = places_.at(step.front()->at);
      const double change = mean_ratio(step) - 1;
      chart.lines[0].points[place] = {place, change, {}, format_change(change), join_parts(counts, ", ")};
    }
  }

  void add_amounts(Chart& chart, const Rows& rows, std::string Comparison::*name,
                   std::optional<double> Comparison::*value) const {
    ChartLine& line = chart.lines.emplace_back(ChartLine{printable_line(rows.front()->*name)});
    for (const Comparison* row : rows) {
      line.points.push_back(
          {places_.at(row->at), row->*value, {}, format_value((row->*value).value_or(0), row->metric.unit)});
    }
  }

  /// Each side has the same cases. Its amount is how many times worse it is than the best.
  void rank(const std::vector<Rows>& sides) {
    const Comparison& first = *sides.front().front();
    const double power = first.metric.better == Better::lower ? 1 : -1;
    struct Entry {
      std::string name;
      double cost;
      double ratio;
    };
    std::vector<Entry> entries{{first.old_variant, 1, 1}};
    for (const Rows& side : sides) {
      entries.push_back({side.front()->new_variant, std::pow(mean_ratio(side), power), mean_ratio(side)});
    }
    std::ranges::stable_sort(entries, {}, &Entry::cost);
    const std::size_t cases = sides.front().size();
    const std::string subject =
        cases > 1 ? fmt::format("(geometric mean of {} cases)", cases) : first.case_name;
    Chart& chart =
        charts_.emplace_back(Chart{View::ranking, "ranking by " + title_of(first, subject), {}, {}, {{}}});
    std::size_t leader = 0;
    for (std::size_t place = 0; place < entries.size(); ++place) {
      const Entry& entry = entries[place];
      leader = entry.cost > entries[leader].cost * (1 + first.threshold) ? place : leader;
      const double times = entry.cost / entries.front().cost;
      chart.labels.push_back(fmt::format("{}. {}", leader + 1, printable_line(entry.name)));
      chart.lines[0].points.push_back(
          {place,
           times,
           {},
           fmt::format("{:.2f}x", times),
           cases > 1 ? "" : format_value(first.old_value.value_or(0) * entry.ratio, first.metric.unit)});
    }
  }

  const BenchmarkRun& run_;
  Rows rows_;
  std::vector<Chart>& charts_;
  std::map<std::string, std::size_t> places_;
  Lines labels_;
  Lines gaps_;  ///< For each label, what to say of a case that has no value there.
};

}  // namespace

std::vector<Chart> charts_of(const Outline& outline) {
  Rows gates;
  for (const Comparison& row : outline.results().comparisons) {
    gates.insert(gates.end(), row.gated ? 1 : 0, &row);
  }
  std::vector<Chart> charts;
  for (const Rows& rows : grouped_by(gates, [](const Comparison& row) { return row.benchmark; })) {
    const BenchmarkRun& run = outline.benchmark(rows.front()->benchmark);
    ChartMaker maker(run, rows, charts);
    if (run.view == View::history) {
      maker.add_history();
    } else if (run.view == View::scan) {
      maker.add_scan();
    } else if (run.view == View::ranking ||
               run.variants.size() > std::max<std::size_t>(2, run.ladder.size())) {
      maker.add_ranking();
    }
  }
  return charts;
}

}  // namespace tandem
