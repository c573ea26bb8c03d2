#include "schedule/thread_slices.hpp"

#include <boost/test/unit_test.hpp>

#include <array>

using namespace tandem;

namespace {

const Circumstances two_cores{.traits = {.fixed_iterations = true}, .startup = Seconds(0.002), .cores = 2};

Pace pace_of(const ThreadSlices& slices, RoundKind kind, int quick_rounds) {
  Pace pace{.sample_time = Seconds(0.002)};
  slices.slice(pace, kind, quick_rounds);
  return pace;
}

/// Shows it a round of 8 ms in which the sides' four threads shared so many iterations.
void show(ThreadSlices& slices, std::int64_t old_iterations, std::int64_t new_iterations) {
  Sighting old_side{.observation = {.iterations = old_iterations, .threads = 4}};
  Sighting new_side{.observation = {.iterations = new_iterations, .threads = 4}};
  slices.learn(std::array{&old_side, &new_side}, Seconds(0.008));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(thread_slices)

BOOST_AUTO_TEST_CASE(a_crowd_gets_longer_slices_and_a_single_thread_is_no_crowd) {
  const Pace single = pace_of({two_cores, {.threads = 1}}, RoundKind::quick, 0);
  const Pace crowd = pace_of({two_cores, {.threads = 20}}, RoundKind::quick, 0);
  BOOST_TEST(single.crowding == 1);
  BOOST_TEST(crowd.crowding == 10);
  BOOST_TEST(crowd.slice / single.slice == 4, boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_sample_of_real_time_makes_room_for_the_waits_for_a_core) {
  const Pace by_cpu = pace_of({two_cores, {.threads = 8}}, RoundKind::quick, 0);
  const Pace by_wall = pace_of({two_cores, {.runs_by_real_time = true, .threads = 8}}, RoundKind::quick, 0);
  BOOST_TEST(*by_wall.sample_time / *by_cpu.sample_time == 4);
}

BOOST_AUTO_TEST_CASE(the_iterations_suit_the_slower_side_in_the_round_that_was_not_cut_short) {
  ThreadSlices slices(two_cores, {.threads = 4});
  show(slices, 40'000, 4'000);
  BOOST_TEST(!pace_of(slices, RoundKind::quick, 1).iterations);
  show(slices, 40'000, 4);
  BOOST_TEST(pace_of(slices, RoundKind::quick, 2).iterations.value_or(0) == 1024);
}

BOOST_AUTO_TEST_CASE(a_thorough_round_has_long_slices_in_a_crowd_and_otherwise_none) {
  ThreadSlices slices(two_cores, {.threads = 4});
  show(slices, 4'000, 4'000);
  const Pace pace = pace_of(slices, RoundKind::check, 5);
  BOOST_TEST(!pace.iterations);
  BOOST_TEST(pace.slice.count() == thorough_slice.count());
  BOOST_TEST(pace_of({two_cores, {.threads = 2}}, RoundKind::check, 5).slice.count() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
