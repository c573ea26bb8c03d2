#include "measure/default_budget.hpp"

#include <algorithm>
#include <unordered_set>

namespace tandem {
namespace {

/// Any one case may need many rounds, but most of a suite's need far fewer.
constexpr double rounds_of_dearest_case = 60;
constexpr double rounds_of_all_cases = 30;

/// About the least that Google Benchmark takes to run a case once on each side.
constexpr Seconds budget_of_case{1.4};

}  // namespace

Seconds default_budget(std::span<const Case> cases, Seconds startup, Seconds survey_time, Seconds least) {
  std::unordered_set<std::string_view> selectors;
  Seconds dearest{};
  Seconds all{};
  Seconds launches{};
  for (const Case& subject : cases) {
    if (selectors.insert(subject.selector).second) {
      dearest = std::max(dearest, subject.first_cost());
      all += subject.first_cost();
      launches = std::max(launches, startup * std::ssize(subject.live_sides()));
    }
  }
  const Seconds for_rounds = std::max(
      {least, rounds_of_dearest_case * (launches + dearest), rounds_of_all_cases * (launches + all)});
  return std::max(survey_time + for_rounds, budget_of_case * std::ssize(selectors));
}

}  // namespace tandem
