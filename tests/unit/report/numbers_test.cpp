#include "report/numbers.hpp"

#include <boost/test/unit_test.hpp>

using namespace tandem;

BOOST_AUTO_TEST_SUITE(report_numbers)

BOOST_AUTO_TEST_CASE(only_a_count_that_is_nearly_whole_is_shown_as_whole) {
  BOOST_TEST(format_value(12.001, "count") == "12");
  BOOST_TEST(format_value(12.1, "count") == "12.1");
  BOOST_TEST(format_value(0.001, "count") == "0.001");
  BOOST_TEST(format_value(12001, "count") == "12.0 k");
  BOOST_TEST(format_value(12.001, "ns") == "12.0 ns");
}

BOOST_AUTO_TEST_CASE(a_tiny_difference_has_no_exponent) {
  BOOST_TEST(format_difference(5.99e-5, "ns") == "+0.00006 ns");
}

BOOST_AUTO_TEST_SUITE_END()
