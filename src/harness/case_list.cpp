#include "harness/case_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "model/error.hpp"
#include "text/strings.hpp"

namespace tandem {

Metric time_metric() { return {"time", "ns"}; }

void fail_case(CaseObservation& observed, std::string_view message) {
  if (observed.status != CaseStatus::failed) {
    observed.status = CaseStatus::failed;
    observed.message = valid_utf8(message);
  }
}

void skip_case(CaseObservation& observed, std::string_view message) {
  if (observed.status == CaseStatus::measured) {
    observed.status = CaseStatus::skipped;
    observed.message = valid_utf8(message);
  }
}

void CaseList::require_within(std::size_t count, std::size_t limit, std::string_view what) const {
  if (count > limit) {
    throw Error(fmt::format("{} has more than the limit of {} {}; split the benchmark", label_, limit, what));
  }
}

CaseObservation& CaseList::add(Namesakes& namesakes, std::string_view name, std::string_view selector) {
  require_within(cases_.size() + 1, max_cases, "cases");
  const std::string base = valid_utf8(name);
  std::string unique;
  for (std::size_t number = namesakes.cases.size() + 1;; ++number) {
    unique = number == 1 ? base : fmt::format("{} #{}", base, number);
    if (unique_names_.insert(unique).second) {
      break;
    }
  }
  namesakes.cases.push_back(&cases_.emplace_back(CaseObservation{unique, std::string(selector)}));
  return cases_.back();
}

CaseObservation& CaseList::named(std::string_view name, std::string_view selector) {
  auto& namesakes = by_name_[std::string(name)];
  return namesakes.cases.empty() ? add(namesakes, name, selector) : *namesakes.cases.front();
}

CaseObservation& CaseList::another(std::string_view name, std::string_view selector) {
  auto& namesakes = by_name_[std::string(name)];
  if (namesakes.run != run_) {
    namesakes.run = run_;
    namesakes.seen_in_run = 0;
  }
  const std::size_t index = namesakes.seen_in_run++;
  return index < namesakes.cases.size() ? *namesakes.cases[index] : add(namesakes, name, selector);
}

void CaseList::start_run() { ++run_; }

void CaseList::record(CaseObservation& observed, const Metric& metric, double value) {
  auto& samples = observed.samples;
  auto sample = std::find_if(samples.begin(), samples.end(),
                             [&](const Sample& known) { return known.metric.name == metric.name; });
  if (!std::isfinite(value) || (value < 0 && metric.unit == "ns")) {
    if (sample == samples.begin()) {
      fail_case(observed, fmt::format("its {} is {}", metric.name, value));
    }
    return;
  }
  if (sample == samples.end()) {
    require_within(samples.size() + 1, max_metrics, "metrics for one case");
    sample = samples.insert(sample, {metric});
  } else if (sample->metric.unit != metric.unit) {
    fail_case(observed,
              fmt::format("its {} is in both {} and {}", metric.name, sample->metric.unit, metric.unit));
  }
  require_within(++values_, max_values, "values");
  sample->values.push_back(value);
}

void CaseList::record_mean(CaseObservation& observed, const Metric& metric, double mean, Spread spread) {
  record(observed, metric, mean);
  for (auto& sample : observed.samples) {
    if (sample.metric.name == metric.name && spread.count > 1 && spread.deviation >= 0 &&
        std::isfinite(spread.deviation)) {
      sample.spread = spread;
    }
  }
}

void CaseList::fail_all(std::string_view message) {
  if (failure_.empty()) {
    failure_ = message;
  }
}

Observation CaseList::finish() {
  for (auto& observed : cases_) {
    if (!failure_.empty()) {
      fail_case(observed, failure_);
    } else if (observed.status == CaseStatus::measured && observed.samples.empty()) {
      fail_case(observed, "it has no result");
    }
    if (observed.status != CaseStatus::measured) {
      observed.samples.clear();
    }
    for (auto& sample : observed.samples) {
      if (sample.values.size() > 1) {
        sample.spread.reset();
      }
    }
  }
  return {std::make_move_iterator(cases_.begin()), std::make_move_iterator(cases_.end())};
}

}  // namespace tandem
