#include <boost/test/unit_test.hpp>
#include <random>

#include "process/files.hpp"
#include "targets.hpp"

using namespace tandem;

namespace {

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

std::string damaged(std::string bytes, std::mt19937& random) {
  const std::size_t at = random() % bytes.size();
  const std::size_t length = 1 + random() % 40;
  switch (random() % 4) {
    case 0:
      return bytes.substr(0, at);
    case 1:
      return bytes.erase(at, length);
    case 2:
      return bytes.insert(at, bytes.substr(random() % bytes.size(), length));
    default:
      return bytes.replace(at, 1, 1, static_cast<char>(random()));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(fuzz_replay)

BOOST_AUTO_TEST_CASE(damaged_seeds_break_no_promise) {
  for (const auto& target : fuzz_targets()) {
    bool accepted = false;
    for (const auto& seed : files_in(target.seeds)) {
      const std::string bytes = read_bytes(seed).value_or("");
      BOOST_TEST_REQUIRE(!bytes.empty(), seed << " is empty");
      accepted = target.run(bytes) || accepted;
      std::mt19937 random(1);
      for (int trial = 0; trial < 60; ++trial) {
        BOOST_TEST_INFO(seed << ", trial " << trial);
        BOOST_CHECK_NO_THROW(target.run(damaged(bytes, random)));
      }
    }
    BOOST_TEST(accepted, target.name << " accepts none of its seeds");
  }
}

BOOST_AUTO_TEST_CASE(findings_stay_fixed) {
  std::size_t replayed = 0;
  for (const auto& target : fuzz_targets()) {
    const auto findings = files_in("fuzz/findings/" + target.name);
    replayed += findings.empty() ? 0 : 1;
    for (const auto& finding : findings) {
      BOOST_TEST_INFO(finding);
      BOOST_CHECK_NO_THROW(target.run(read_bytes(finding).value_or("")));
    }
  }
  BOOST_TEST(replayed > 0U);
  BOOST_TEST(replayed == files_in("fuzz/findings").size(), "a folder of findings is named after no target");
}

BOOST_AUTO_TEST_SUITE_END()
