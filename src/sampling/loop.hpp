#pragma once

#include <functional>
#include <span>

#include "sampling/order.hpp"
#include "sampling/series.hpp"

namespace tandem {

/// The adaptive loop stops here even with budget left, which bounds memory and the size of results.
inline constexpr int most_rounds = 10000;

class Sampler {
 public:
  virtual ~Sampler() = default;

  /// Adds one round to each of these cases, or closes or restarts it. Returns false once the budget is spent.
  virtual bool take(std::span<const std::size_t> cases, const Order& order, Depth depth) = 0;
};

struct LoopSettings {
  std::size_t sides = 2;
  std::uint64_t seed = 0;
  std::optional<int> rounds;  ///< Exactly this many quick rounds.
  std::function<void(std::size_t undecided, int sweep)> on_sweep;
};

/// Samples until every gated series has a verdict or the budget is spent, and leaves each series judged,
/// also when the sampler throws.
void sample_until_decided(Sampler& sampler, std::span<Case> cases, const LoopSettings& settings);

}  // namespace tandem
