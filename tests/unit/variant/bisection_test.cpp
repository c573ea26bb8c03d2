#include "variant/bisection.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

namespace tandem {
namespace {

std::string commit_name(std::size_t number) { return "c" + std::to_string(number); }

/// Commits 1 to `size` after the good commit 0, with branches and merges, all ancestors of the last.
History random_history(std::size_t size, std::mt19937& random) {
  History history;
  for (std::size_t number = 1; number <= size; ++number) {
    auto& parents = history[commit_name(number)] = {commit_name(number - 1)};
    if (number > 1 && random() % 3 == 0) {
      parents.insert(random() % 2 == 0 ? parents.begin() : parents.end(),
                     commit_name(random() % (number - 1)));
    }
  }
  return history;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(bisection)

BOOST_AUTO_TEST_CASE(the_culprit_is_always_a_suspect_and_no_commit_is_tested_twice) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 500; ++trial) {
    const std::size_t size = 1 + random() % 40;
    const auto history = random_history(size, random);
    const std::size_t culprit = 1 + random() % size;
    const bool some_broken = trial % 2 == 1;
    std::set<std::string> tested;
    const auto suspects = bisect(history, "c0", commit_name(size), [&](const std::string& commit) {
      BOOST_REQUIRE(tested.insert(commit).second);
      if (some_broken && random() % 4 == 0) {
        return Finding::untestable;
      }
      return std::stoul(commit.substr(1)) >= culprit ? Finding::bad : Finding::good;
    });
    BOOST_TEST_CONTEXT("trial " << trial) {
      BOOST_TEST(std::ranges::count(suspects.commits, commit_name(culprit)) == 1);
      BOOST_TEST((some_broken || suspects.commits.size() == 1));
      BOOST_TEST(std::stoul(suspects.last_good.substr(1)) < culprit);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_thousand_commits_take_ten_steps) {
  History history;
  for (std::size_t number = 1; number <= 1000; ++number) {
    history[commit_name(number)] = {commit_name(number - 1)};
  }
  int steps = 0;
  const auto suspects = bisect(history, "c0", "c1000", [&](const std::string& commit) {
    ++steps;
    return std::stoul(commit.substr(1)) >= 333 ? Finding::bad : Finding::good;
  });
  BOOST_TEST(suspects.commits.front() == "c333");
  BOOST_TEST(steps <= 10);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
