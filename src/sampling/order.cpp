#include "sampling/order.hpp"

#include <algorithm>

namespace tandem {

Order order_of_round(Order sides, std::uint64_t seed, int round) {
  // Steele, Lea and Flood's SplitMix64, which unlike the standard engines costs nothing to seed.
  const auto mix = [](std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
  };
  std::uint64_t state = mix(seed) + static_cast<std::uint64_t>(round / 2);
  for (std::size_t left = sides.size(); left > 1; --left) {
    state = mix(state + 0x9e3779b97f4a7c15U);
    std::swap(sides[left - 1], sides[state % left]);
  }
  if (round % 2 == 1) {
    std::reverse(sides.begin(), sides.end());
  }
  return sides;
}

bool runs_before(const Order& order, std::size_t side, std::size_t other) {
  return std::find(order.begin(), order.end(), side) < std::find(order.begin(), order.end(), other);
}

}  // namespace tandem
