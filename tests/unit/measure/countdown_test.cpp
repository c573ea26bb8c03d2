#include "measure/countdown.hpp"

#include <boost/test/unit_test.hpp>

using namespace tandem;

BOOST_AUTO_TEST_SUITE(countdown)

BOOST_AUTO_TEST_CASE(it_follows_two_lanes_and_passes_over_a_wild_guess) {
  Countdown countdown;
  for (int tenths = 1; tenths < 180; ++tenths) {
    const Seconds now(tenths / 10.0);
    const Seconds left = Seconds(20) - now;
    const double share = countdown.left(now, 2 * now, (tenths == 100 ? 20 : 2) * left) / left;
    BOOST_TEST((share > 0.9 && share < 1.25), share);
  }
}

BOOST_AUTO_TEST_CASE(it_does_not_run_out_while_the_work_left_stays_the_same) {
  Countdown countdown;
  Seconds left{};
  for (int tenths = 1; tenths <= 300; ++tenths) {
    left = countdown.left(Seconds(tenths / 10.0), Seconds(tenths / 10.0), Seconds(4));
  }
  BOOST_TEST(left.count() == 4, boost::test_tools::tolerance(0.01));
}

BOOST_AUTO_TEST_SUITE_END()
