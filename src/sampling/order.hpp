#pragma once

#include <cstdint>
#include <vector>

namespace tandem {

/// The sides, by index, in the order they run.
using Order = std::vector<std::size_t>;

/// A random order for each even round and its reverse for the next: any two sides go first equally often, and
/// no rhythm of the machine can line up with one of them. The same with any standard library.
Order order_of_round(Order sides, std::uint64_t seed, int round);

bool runs_before(const Order& order, std::size_t side, std::size_t other);

}  // namespace tandem
