#include "measure/trace_plan.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

using namespace tandem;

namespace {

constexpr Seconds proof{0.01};

Watch counted(const std::string& selector, Seconds iteration) {
  return {selector, proof, Seconds(0.003), static_cast<std::int64_t>(std::ceil(proof / iteration)),
          iteration};
}

const Circumstances quick_start{.startup = Seconds(0.003), .lanes = 2};

}  // namespace

BOOST_AUTO_TEST_SUITE(trace_plan)

BOOST_AUTO_TEST_CASE(cases_of_like_speed_share_a_number_of_iterations) {
  const std::vector watches{counted("a", Seconds(1.1e-4)), counted("b", Seconds(1e-6)),
                            Watch{"c", proof, Seconds(0.003)}, counted("d", Seconds(1.01e-4))};
  const TracePlan plan = plan_traces(watches, quick_start, 1, false);
  BOOST_TEST((plan.members == std::vector<std::vector<std::size_t>>{{2}, {1}, {3, 0}}));
  BOOST_TEST((!plan.batches[0].pace.iterations && plan.batches[0].pace.sample_time == proof));
  BOOST_TEST((plan.batches[2].pace.iterations == 100));
}

BOOST_AUTO_TEST_CASE(cases_without_iterations_stay_together_and_in_order_on_one_lane) {
  std::vector<Watch> watches(200);
  std::vector<std::string> selectors;
  selectors.reserve(watches.size());
  for (Watch& watch : watches) {
    selectors.push_back(std::to_string(selectors.size()));
    watch = {selectors.back(), proof, Seconds(0.003)};
  }
  const TracePlan plan = plan_traces(watches, quick_start, 1, false);
  BOOST_TEST((plan.batches.size() == 1 && plan.batches[0].selectors == selectors));
  BOOST_TEST(plan_traces(watches, quick_start, 1, true).batches.size() >= 4U);
}

BOOST_AUTO_TEST_CASE(each_case_runs_once_and_for_long_enough_but_hardly_longer) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::vector<Watch> watches(1 + random() % 300);
    for (Watch& watch : watches) {
      watch = counted("case", proof * std::exp(-static_cast<double>(random() % 1500) / 100));
    }
    const TracePlan plan = plan_traces(watches, quick_start, 1, seed % 2 == 0);
    std::vector<int> runs(watches.size());
    for (std::size_t index = 0; index < plan.batches.size(); ++index) {
      const std::int64_t iterations = plan.batches[index].pace.iterations.value_or(0);
      Seconds surplus{};
      for (const std::size_t member : plan.members[index]) {
        runs[member] += iterations >= watches[member].iterations ? 1 : 0;
        surplus += (iterations - watches[member].iterations) * watches[member].iteration;
      }
      BOOST_TEST(surplus.count() <= quick_start.startup.count());
    }
    BOOST_TEST(runs == std::vector(watches.size(), 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()
