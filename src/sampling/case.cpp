#include "sampling/case.hpp"

#include <algorithm>

namespace tandem {

Metric Case::main_metric() const {
  for (std::size_t side = sides.size(); side-- > 0;) {
    if (const auto& first = sides[side].first; first && !first->observation.samples.empty()) {
      return first->observation.samples[0].metric;
    }
  }
  return {"time", "ns"};
}

Order Case::live_sides() const {
  Order live;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (sides[side].presence == Presence::present) {
      live.push_back(side);
    }
  }
  return live.size() > 1 && live[0] == 0 ? live : Order();
}

bool Case::is_identical() const {
  const Order live = live_sides();
  return !live.empty() &&
         std::all_of(live.begin() + 1, live.end(), [&](std::size_t side) { return sides[side].identical; });
}

bool Case::meets_no_change() const {
  const Order live = live_sides();
  return !live.empty() && std::all_of(live.begin() + 1, live.end(), [&](std::size_t side) {
    return sides[side].identical || sides[side].untouched;
  });
}

void Case::count_as_touched() {
  for (SideState& side : sides) {
    side.untouched = false;
  }
}

Seconds Case::first_cost() const {
  Seconds cost{};
  for (const std::size_t side : live_sides()) {
    cost += sides[side].first ? sides[side].first->cost : Seconds(0);
  }
  return cost;
}

}  // namespace tandem
