#include "measure/trace_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/host.hpp"

namespace tandem {
namespace {

constexpr Seconds longest_traced_launch{10};

/// A harness that looks for a number of iterations takes about twice as long as it is asked to.
Seconds cost_at(const Watch& watch, Seconds time, std::int64_t iterations) {
  return iterations > 0 ? watch.cost + iterations * watch.iteration : std::max(watch.cost, 2 * time);
}

/// A few launches for each lane let them end together.
Seconds room_for(std::span<const Watch> watches, const Circumstances& given, bool parallel) {
  Seconds whole{};
  for (const Watch& watch : watches) {
    whole += cost_at(watch, watch.time, watch.iterations);
  }
  const Seconds part = std::max(whole / (3 * given.lanes), 10 * given.startup);
  return parallel ? std::min(part, longest_traced_launch) : longest_traced_launch;
}

}  // namespace

TracePlan plan_traces(std::span<const Watch> watches, const Circumstances& given, std::size_t side,
                      bool parallel) {
  // Cases whose times are alike share a launch, and all do if a start-up is dear.
  const auto class_of = [&](const Watch& watch) {
    const bool is_counted = watch.iterations > 0;
    return std::pair(is_counted, given.starts_cheaply() && !is_counted ? std::ilogb(watch.time.count()) : 0);
  };
  std::vector<std::size_t> order(watches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return std::pair(class_of(watches[index]), -watches[index].iterations);
  });
  const Seconds room = room_for(watches, given, parallel);
  TracePlan plan;
  for (auto next = order.begin(); next != order.end();) {
    const Watch& leader = watches[*next];
    Batch batch{.sides = {side}, .pace = {.parallel = parallel}};
    std::vector<std::size_t>& members = plan.members.emplace_back();
    Seconds time{};
    Seconds cost{};
    Seconds surplus{};
    for (std::size_t bytes = 0; next != order.end() && cost < room; ++next) {
      const Watch& watch = watches[*next];
      // All run as many iterations as the first, which pays while that costs less than another launch.
      surplus += (leader.iterations - watch.iterations) * watch.iteration;
      if (class_of(watch) != class_of(leader) || surplus > given.startup ||
          bytes >= conventions().most_selector_bytes / 2) {
        break;
      }
      time = std::max(time, watch.time);
      cost += cost_at(watch, time, leader.iterations);
      bytes += watch.selector.size() + 1;
      batch.selectors.push_back(watch.selector);
      members.push_back(*next);
    }
    batch.pace.sample_time = time;
    batch.pace.iterations = leader.iterations > 0 ? std::optional(leader.iterations) : std::nullopt;
    batch.expected = given.startup + cost;
    plan.batches.push_back(std::move(batch));
  }
  return plan;
}

}  // namespace tandem
