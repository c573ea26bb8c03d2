#include "pgo/bolt.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "pgo/fdata.hpp"
#include "process/files.hpp"

namespace {

std::string sum_of(const std::vector<std::pair<std::string, std::uint32_t>>& weighted) {
  const tandem::TemporaryDirectory folder;
  const auto file = folder.path() / "counts";
  tandem::Fdata total;
  for (const auto& [text, weight] : weighted) {
    tandem::write_atomically(file, text);
    total.add(file, weight);
  }
  total.save(file);
  return tandem::read_bytes(file).value_or("");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(bolt)

BOOST_AUTO_TEST_CASE(branches_add_up_by_weight_and_never_overflow) {
  BOOST_TEST(sum_of({{"1 f 0 1 g 0 0 5\n1 f 4 1 f 9 0 0\n", 1}, {"1 f 0 1 g 0 1 2\r\n1 a 0 1 b 0 0 1", 3}}) ==
             "1 a 0 1 b 0 0 3\n1 f 0 1 g 0 3 11\n");
  BOOST_TEST(sum_of({{"1 f 0 1 g 0 0 18446744073709551615\n", 1000}}) == "1 f 0 1 g 0 0 72057594037927000\n");
}

BOOST_AUTO_TEST_CASE(a_mangled_profile_is_refused_or_stays_readable) {
  std::mt19937 random(7);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = "1 main 1f 1 step/1 0 0 1000\n1 step/1 8 1 step/1 10 0 900\n";
    text[random() % text.size()] = "x -\n9"[random() % 5];
    text.resize(text.size() - random() % 8);
    std::string clean;
    try {
      clean = sum_of({{text, 1}});
    } catch (const tandem::Error&) {
      ++refused;
    }
    BOOST_TEST(sum_of({{clean, 1}}) == clean);
  }
  BOOST_TEST((refused > 0 && refused < 200));
}

BOOST_AUTO_TEST_CASE(every_spelling_of_stripping_is_taken_out) {
  using Words = std::vector<std::string>;
  BOOST_TEST(tandem::without_stripping({"cc", "-s", "-Wl,-s", "-Wl,-O1,--strip-all,-z,now", "-Xlinker", "-s",
                                        "-Xlinker", "-q", "-shared"}) ==
             (Words{"cc", "-Wl,-O1,-z,now", "-Xlinker", "-q", "-shared"}));
}

BOOST_AUTO_TEST_SUITE_END()
