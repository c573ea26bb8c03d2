#pragma once

#include <random>

#include "model/host.hpp"
#include "schedule/track.hpp"

namespace tandem {

/// Selectors reach a harness as one argument, often a regular expression of limited size.
inline constexpr std::size_t most_selectors_in_batch = 200;
inline std::size_t most_bytes_in_batch() { return conventions().most_selector_bytes / 3; }

/// The cases of one selector that wish for the same kind of round.
struct Bid {
  std::size_t unit = 0;  ///< Stands for the selector.
  std::size_t selector_bytes = 0;
  std::vector<std::pair<std::size_t, Wish>> wishes;  ///< By track.
  Wish wish;                                         ///< One that serves them all.
  Order sides;
  Seconds cost{};  ///< For all sides.
  Seconds rank{};  ///< The least goes first.

  /// Takes in a case of the same selector if one launch can serve it too, and returns whether it did.
  bool take_in(std::size_t track, const Wish& wished, const Order& its_sides);
};

/// The bids that one launch serves.
using Bundle = std::vector<Bid>;

/// Deals the bids into launches at random, so that no case always has the same company, and orders the
/// launches by their best bid. With `mix`, bids that would fit in one launch are dealt into two.
std::vector<Bundle> bundle(std::vector<Bid> bids, const Circumstances& given, bool mix,
                           std::mt19937_64& random);

}  // namespace tandem
