#include "report/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "model/metrics.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

auto importance(const Comparison& row, bool main) {
  static constexpr std::array order{Verdict::error,    Verdict::regressed, Verdict::inconclusive,
                                    Verdict::improved, Verdict::added,     Verdict::removed,
                                    Verdict::skipped,  Verdict::unchanged};
  const double size = has_moved(row) && row.change ? std::abs(*row.change) : 0;
  return std::tuple(!row.fails, !main, std::find(order.begin(), order.end(), row.verdict), -size);
}

std::optional<double> log_ratio(const Comparison& row) {
  const bool compared =
      has_moved(row) || row.verdict == Verdict::unchanged || row.verdict == Verdict::inconclusive;
  return compared && row.change && *row.change > -1 ? std::optional(std::log1p(*row.change)) : std::nullopt;
}

std::string group_of(const BenchmarkRun& run, const Comparison& row) {
  if (run.group.empty()) {
    return row.benchmark;
  }
  return run.config.empty() ? run.group : run.group + "." + run.config;
}

}  // namespace

CaseKey case_key(const Comparison& row) {
  return {row.benchmark, row.case_name, row.old_variant, row.new_variant};
}

Outline::Outline(const Results& results) : results_(results) {
  for (const auto& run : results.benchmarks) {
    benchmarks_.emplace(run.name, &run);
    if (run.variants.size() > 2) {
      several_pairs_.insert(run.name);
    }
  }
  std::set<CaseKey> represented;
  std::map<std::string_view, std::pair<std::string, std::string>> first_pairs;
  for (const auto& row : results.comparisons) {
    ordered_.push_back(&row);
    if (row.gated || row.fails) {
      main_.insert(&row);
      represented.insert(case_key(row));
    }
    if (row.metric.name == "time") {
      time_verdicts_.emplace(case_key(row), row.verdict);
    }
    if (!row.new_variant.empty()) {
      const auto& pair = *pairs_.emplace(row.old_variant, row.new_variant).first;
      if (first_pairs.emplace(row.benchmark, pair).first->second != pair) {
        several_pairs_.insert(row.benchmark);
      }
    }
  }
  for (const auto& row : results.comparisons) {
    if (row.case_name != whole_program && represented.insert(case_key(row)).second) {
      main_.insert(&row);
    }
  }
  std::stable_sort(ordered_.begin(), ordered_.end(), [&](const Comparison* a, const Comparison* b) {
    return importance(*a, is_main(*a)) < importance(*b, is_main(*b));
  });
}

const BenchmarkRun& Outline::benchmark(const std::string& name) const {
  static const BenchmarkRun undescribed;
  const auto found = benchmarks_.find(name);
  return found == benchmarks_.end() ? undescribed : *found->second;
}

bool Outline::is_notable(const Comparison& row) const {
  const auto& metric = row.metric.name;
  const Shown shown = descriptor_of(metric).shown;
  const auto time = time_verdicts_.find(case_key(row));
  const bool repeats_time = (shown == Shown::if_unlike_time || metric.ends_with("_per_second")) &&
                            time != time_verdicts_.end() && time->second == row.verdict;
  return is_main(row) || (has_moved(row) && !repeats_time) || shown == Shown::always;
}

bool Outline::is_measured(const Comparison& row) const {
  const bool was_run_here = benchmark(row.benchmark).spent > Seconds(0);
  return !row.rounds.empty() || row.metric.exact || !was_run_here;
}

std::string Outline::title(const Comparison& row) const {
  std::string text = row.case_name.empty() ? row.benchmark : row.case_name;
  if (!row.metric.name.empty() && row.metric.name != "time") {
    text += fmt::format(" [{}]", row.metric.name);
  }
  if (has_several_pairs(row.benchmark)) {
    text += fmt::format(" ({} vs {})", row.new_variant, row.old_variant);
  }
  return printable_line(text);
}

std::string Outline::title(const GeometricMean& mean) const {
  return printable_line(has_several_pairs()
                            ? fmt::format("{} ({} vs {})", mean.group, mean.new_variant, mean.old_variant)
                            : mean.group);
}

std::size_t Outline::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::count_if(
      main_.begin(), main_.end(), [&](const Comparison* row) { return row->verdict == verdict; }));
}

std::vector<GeometricMean> Outline::geometric_means() const {
  using GroupKey = std::array<std::string, 3>;
  struct Sum {
    double logs = 0;
    std::size_t cases = 0;
    bool is_measured = false;  ///< Brief looks alone would give the mean of their noise.
  };
  std::map<GroupKey, std::set<CaseKey>> cases;
  std::map<std::tuple<GroupKey, std::string, Better>, Sum> sums;
  for (const auto& row : results_.comparisons) {
    // Half a run has no mean worth giving, and the other views have a chart instead.
    const BenchmarkRun& run = benchmark(row.benchmark);
    if (run.interrupted || run.view != View::plain || row.case_name == whole_program) {
      continue;
    }
    const GroupKey group{group_of(run, row), row.old_variant, row.new_variant};
    cases[group].insert(case_key(row));
    if (const auto ratio = log_ratio(row); ratio && is_main(row)) {
      auto& sum = sums[{group, row.metric.name, row.metric.better}];
      sum.logs += *ratio;
      ++sum.cases;
      sum.is_measured |= row.interval || row.verdict != Verdict::unchanged;
    }
  }
  std::vector<GeometricMean> means;
  for (const auto& [key, sum] : sums) {
    const auto& [group, metric, better] = key;
    if (sum.cases >= 2 && sum.is_measured) {
      means.push_back({group[0], group[1], group[2], Metric{metric, "", better},
                       std::expm1(sum.logs / static_cast<double>(sum.cases)), sum.cases,
                       std::max(cases[group].size(), sum.cases) - sum.cases});
    }
  }
  return means;
}

std::string UniqueNames::claim(const std::string& name) {
  std::string unique = name;
  while (!uses_.try_emplace(unique, 1).second) {
    unique = fmt::format("{} #{}", name, ++uses_[name]);
  }
  return unique;
}

}  // namespace tandem
