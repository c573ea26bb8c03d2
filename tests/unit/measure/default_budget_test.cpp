#include "measure/default_budget.hpp"

#include <boost/test/unit_test.hpp>

namespace tandem {
namespace {

/// In seconds, for cases that each cost so much on each of two sides, after a survey of 10 s.
double budget_for(int count, double cost) {
  std::vector<Case> cases;
  for (int index = 0; index < count; ++index) {
    const SideState side{.presence = Presence::present, .first = Sighting{.cost = Seconds(cost)}};
    cases.push_back({.selector = std::to_string(index), .sides = {side, side}});
  }
  return default_budget(cases, {}, Seconds(10), Seconds(60)).count();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(budget)

BOOST_AUTO_TEST_CASE(the_default_follows_the_size_and_the_cost_of_a_suite,
                     *boost::unit_test::tolerance(1e-9)) {
  BOOST_TEST(budget_for(3, 0.001) == 10.0 + 60);
  BOOST_TEST(budget_for(1, 2) == 10.0 + 60 * 4);
  BOOST_TEST(budget_for(10, 2) == 10.0 + 30 * 40);
  BOOST_TEST(budget_for(1000, 0.001) == 1400.0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
