#include "sampling/gating.hpp"

#include <algorithm>

#include "sampling/activity.hpp"

namespace tandem {

Gating::Gating(const Policy& policy) : policy_(policy) {
  for (const auto& rule : policy.case_thresholds) {
    case_patterns_.emplace_back(rule.pattern, "the case threshold's pattern");
  }
  for (const auto& pattern : policy.accepted) {
    accepted_.emplace_back(pattern, "the accepted pattern");
  }
}

void Gating::share_false_alarms(double rate, std::size_t pairs) {
  rate_ = rate / static_cast<double>(std::max<std::size_t>(pairs, 1) *
                                     std::max<std::size_t>(policy_.gates.size(), 1));
}

std::vector<std::string> Gating::gates(const Case& subject) const {
  std::vector<std::string> names;
  for (const auto& gate : policy_.gates) {
    if (std::find(names.begin(), names.end(), gate.metric) == names.end()) {
      names.push_back(gate.metric);
    }
  }
  return names.empty() ? std::vector{subject.main_metric().name} : names;
}

bool Gating::is_gated(const Case& subject, const std::string& metric) const {
  const auto names = gates(subject);
  return std::find(names.begin(), names.end(), metric) != names.end();
}

double Gating::threshold(const Case& subject, const std::string& metric) const {
  double chosen = policy_.threshold;
  for (std::size_t i = 0; i < case_patterns_.size(); ++i) {
    chosen = case_patterns_[i].search(subject.name) ? policy_.case_thresholds[i].threshold : chosen;
  }
  for (const auto& gate : policy_.gates) {
    chosen = gate.metric == metric ? gate.threshold.value_or(chosen) : chosen;
  }
  return chosen;
}

Series Gating::start_series(const Case& subject, const Metric& metric, std::size_t side) const {
  const auto first_value = [&](std::size_t which) {
    const auto& first = subject.sides[which].first;
    return first && !first->may_show_breakpoints ? value_of(first->observation, metric.name) : std::nullopt;
  };
  const auto before = first_value(0);
  const auto after = first_value(side);
  return {.metric = metric,
          .side = side,
          .gated = is_gated(subject, metric.name),
          .rule = {.threshold = threshold(subject, metric.name),
                   .better = metric.better,
                   .exact = metric.exact,
                   .false_alarm_rate = rate_,
                   .resolution = policy_.resolution},
          .warm_up = before && after ? std::optional(Round{*before, *after}) : std::nullopt};
}

void Gating::record(const Case& subject, CaseRounds& into, const Metric& metric, std::size_t side,
                    Round round, Depth depth) const {
  auto series = std::find_if(into.series.begin(), into.series.end(),
                             [&](const Series& s) { return s.side == side && s.metric.name == metric.name; });
  if (series == into.series.end()) {
    if (depth == Depth::thorough) {
      return;  // there is no quick verdict to check
    }
    series = into.series.insert(series, start_series(subject, metric, side));
  }
  (depth == Depth::quick ? series->quick : series->thorough).push_back(round);
}

bool Gating::fails(const std::string& benchmark, const Case& subject, const Series& series) const {
  return series.gated && series.judgement.verdict == Verdict::regressed && !policy_.report_only &&
         !accepts(benchmark, subject.name);
}

bool Gating::accepts(const std::string& benchmark, const std::string& case_name) const {
  return std::any_of(accepted_.begin(), accepted_.end(), [&](const Regex& pattern) {
    return pattern.search(case_name) || pattern.search(benchmark + "/" + case_name);
  });
}

}  // namespace tandem
