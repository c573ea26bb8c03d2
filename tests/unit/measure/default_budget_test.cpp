#include "measure/default_budget.hpp"

#include <boost/test/unit_test.hpp>

namespace tandem {
namespace {

double budget_for(std::size_t cases, double survey_time) {
  return default_budget(cases, Seconds(survey_time), Seconds(60)).count();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(budget)

BOOST_AUTO_TEST_CASE(the_default_follows_the_size_and_the_cost_of_a_suite,
                     *boost::unit_test::tolerance(1e-9)) {
  BOOST_TEST(budget_for(3, 0.5) == 0.5 + 60);
  BOOST_TEST(budget_for(100, 10) == 10.0 + 60 * 10);
  BOOST_TEST(budget_for(200, 10) == 10.0 + 30 * 10);
  BOOST_TEST(budget_for(1000, 100) == 100.0 + 16 * 100);
  BOOST_TEST(budget_for(1000, 10) == 1400.0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
