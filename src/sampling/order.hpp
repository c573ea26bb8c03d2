#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace tandem {

/// The sides, by index, in the order they run.
using Order = std::vector<std::size_t>;

/// A random order, then its reverse, and so on: any two sides go first equally often, and no rhythm of the
/// machine can line up with one of them. The same seed gives the same orders with any standard library.
class Orders {
 public:
  Orders(std::size_t sides, std::uint64_t seed);

  const Order& next();

 private:
  std::mt19937_64 random_;
  Order order_;
  bool reverse_next_ = false;
};

bool runs_before(const Order& order, std::size_t side, std::size_t other);

}  // namespace tandem
