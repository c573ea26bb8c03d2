#include "measure/gating.hpp"

#include <algorithm>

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

std::vector<std::string> Gating::gates(const Subject& subject) const {
  std::vector<std::string> names;
  for (const auto& gate : policy_.gates) {
    if (std::find(names.begin(), names.end(), gate.metric) == names.end()) {
      names.push_back(gate.metric);
    }
  }
  return names.empty() ? std::vector{subject.main_metric().name} : names;
}

bool Gating::is_gated(const Subject& subject, const std::string& metric) const {
  const auto names = gates(subject);
  return std::find(names.begin(), names.end(), metric) != names.end();
}

double Gating::threshold(const Subject& subject, const std::string& metric) const {
  double chosen = policy_.threshold;
  for (std::size_t i = 0; i < case_patterns_.size(); ++i) {
    chosen = case_patterns_[i].search(subject.name) ? policy_.case_thresholds[i].threshold : chosen;
  }
  for (const auto& gate : policy_.gates) {
    chosen = gate.metric == metric ? gate.threshold.value_or(chosen) : chosen;
  }
  return chosen;
}

void Gating::record(const Subject& subject, Case& into, const Metric& metric, std::size_t side, Round round,
                    Depth depth) const {
  auto series = std::find_if(into.series.begin(), into.series.end(),
                             [&](const Series& s) { return s.side == side && s.metric.name == metric.name; });
  if (series == into.series.end()) {
    if (depth == Depth::thorough) {
      return;  // there is no quick verdict to check
    }
    series = into.series.insert(
        series, {.metric = metric,
                 .side = side,
                 .gated = is_gated(subject, metric.name),
                 .rule = {threshold(subject, metric.name), metric.better, metric.exact, rate_}});
  }
  (depth == Depth::quick ? series->quick : series->thorough).push_back(round);
}

bool Gating::accepts(const std::string& benchmark, const std::string& case_name) const {
  return std::any_of(accepted_.begin(), accepted_.end(), [&](const Regex& pattern) {
    return pattern.search(case_name) || pattern.search(benchmark + "/" + case_name);
  });
}

}  // namespace tandem
