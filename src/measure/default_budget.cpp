#include "measure/default_budget.hpp"

#include <algorithm>
#include <set>

#include "sampling/judge.hpp"

namespace tandem {
namespace {

/// Any one case may need this many rounds.
constexpr double most_surveys = 60;

/// A suite gets them for up to this many cases, since most cases need far fewer.
constexpr double cases_with_most_surveys = 100;

/// About the least that Google Benchmark takes to run a case once on each side.
constexpr Seconds budget_of_case{1.4};

}  // namespace

std::size_t count_selectors(std::span<const Case> cases) {
  std::set<std::string_view> selectors;
  for (const Case& subject : cases) {
    selectors.insert(subject.selector);
  }
  return selectors.size();
}

Seconds default_budget(std::size_t selectors, Seconds survey_time, Seconds least) {
  const double count = std::max(static_cast<double>(selectors), 1.0);
  const double surveys = std::clamp<double>(most_surveys * cases_with_most_surveys / count,
                                            rounds_to_see_slow_runs, most_surveys);
  return std::max(survey_time + std::max(least, surveys * survey_time), count * budget_of_case);
}

}  // namespace tandem
