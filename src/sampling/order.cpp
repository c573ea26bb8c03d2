#include "sampling/order.hpp"

#include <algorithm>
#include <numeric>

namespace tandem {

Orders::Orders(std::size_t sides, std::uint64_t seed) : random_(seed), order_(sides) {
  std::iota(order_.begin(), order_.end(), 0);
}

const Order& Orders::next() {
  if (reverse_next_) {
    std::reverse(order_.begin(), order_.end());
  } else {
    for (std::size_t left = order_.size(); left > 1; --left) {
      std::swap(order_[left - 1], order_[random_() % left]);
    }
  }
  reverse_next_ = !reverse_next_;
  return order_;
}

bool runs_before(const Order& order, std::size_t side, std::size_t other) {
  return std::find(order.begin(), order.end(), side) < std::find(order.begin(), order.end(), other);
}

}  // namespace tandem
