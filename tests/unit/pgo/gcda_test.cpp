#include "pgo/gcda.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <limits>
#include <random>

#include "model/error.hpp"

namespace {

using tandem::Gcda;
using Counts = std::vector<std::int64_t>;

Gcda profile_with(Counts arcs, Counts call_targets = {0, 0}, std::int64_t first_run = 0) {
  return {.version = 0x4232322A,
          .runs = 1,
          .sum_max = 10,
          .functions = {{{1, 2, 3},
                         {{0x01A10000, std::move(arcs)},
                          {0x01A90000, std::move(call_targets)},
                          {0x01AF0000, {first_run}}}}}};
}

Gcda merged(const Gcda& first, const Gcda& second, std::uint32_t second_weight) {
  Gcda total;
  accumulate_gcda(total, first, 1);
  accumulate_gcda(total, second, second_weight);
  return tandem::parse_gcda(serialize_gcda(total));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gcda)

BOOST_AUTO_TEST_CASE(each_kind_of_counter_merges_its_own_way) {
  const auto total = merged(profile_with({1, 5'000'000'000}, {9, 2, 70, 5, 80, 4}, 7),
                            profile_with({2, 0}, {2, 1, 80, 2}, 4), 3);
  const auto& counters = total.functions.at(0).counters;
  BOOST_CHECK(counters.at(0).values == (Counts{7, 5'000'000'000}));
  BOOST_CHECK(counters.at(1).values == (Counts{15, 2, 80, 10, 70, 5}));
  BOOST_CHECK(counters.at(2).values == Counts{4});
  BOOST_CHECK_EQUAL(total.runs, 4U);
  BOOST_CHECK_EQUAL(total.sum_max, 40U);
  BOOST_CHECK_EQUAL(total.gcc_version(), "12.2");
}

BOOST_AUTO_TEST_CASE(a_full_histogram_keeps_the_commonest_and_says_that_it_dropped_some) {
  Counts full{64, 32};
  for (int value = 0; value < 32; ++value) {
    full.insert(full.end(), {value, 2});
  }
  const auto total = merged(profile_with({1}, full), profile_with({1}, {5, 1, 99, 5}), 1);
  const auto& histogram = total.functions.at(0).counters.at(1).values;
  BOOST_REQUIRE_EQUAL(histogram.size(), 66U);
  BOOST_CHECK(Counts(histogram.begin(), histogram.begin() + 4) == (Counts{-69, 32, 99, 5}));
}

BOOST_AUTO_TEST_CASE(counts_saturate) {
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  const auto total = merged(profile_with({1}), profile_with({most / 2}), 3);
  BOOST_CHECK_EQUAL(total.functions.at(0).counters.at(0).values.at(0), most);
}

BOOST_AUTO_TEST_CASE(profiles_of_different_code_do_not_merge) {
  BOOST_CHECK_THROW(merged(profile_with({1}), profile_with({1, 2}), 1), tandem::Error);
  auto other = profile_with({1});
  other.functions[0].identity[2] = 4;
  BOOST_CHECK_THROW(merged(profile_with({1}), other, 1), tandem::Error);
}

BOOST_AUTO_TEST_CASE(a_big_endian_target_reads_the_same) {
  const auto bytes = serialize_gcda(profile_with({3, 5'000'000'000}));
  auto swapped = bytes;
  for (auto word = swapped.begin(); word != swapped.end(); word += 4) {
    std::reverse(word, word + 4);
  }
  BOOST_CHECK(serialize_gcda(tandem::parse_gcda(swapped)) == bytes);
}

BOOST_AUTO_TEST_CASE(every_truncation_is_noticed) {
  const auto bytes = serialize_gcda(profile_with({1, 2, 3}));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    BOOST_CHECK_THROW(tandem::parse_gcda(bytes.substr(0, size)), tandem::Error);
  }
}

BOOST_AUTO_TEST_CASE(damage_is_refused_or_merges_into_a_readable_file) {
  const auto whole = serialize_gcda(profile_with({1, 2, 3}, {9, 2, 70, 5, 80, 4}, 1));
  std::mt19937 chance(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    auto bytes = whole;
    bytes[chance() % bytes.size()] = static_cast<char>(chance());
    Gcda total;
    try {
      accumulate_gcda(total, tandem::parse_gcda(bytes), 2);
    } catch (const tandem::Error&) {
      ++refused;
      continue;
    }
    BOOST_CHECK_NO_THROW(tandem::parse_gcda(serialize_gcda(total)));
  }
  BOOST_CHECK_GT(refused, 0);
}

BOOST_AUTO_TEST_SUITE_END()
