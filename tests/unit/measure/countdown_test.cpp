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

BOOST_AUTO_TEST_SUITE_END()
