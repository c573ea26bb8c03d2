#pragma once

#include "sampling/sampler.hpp"
#include "schedule/circumstances.hpp"

namespace tandem {

/// What one selector needs of a traced launch.
struct Watch {
  std::string selector;
  Seconds time{};  ///< The least length of its sample.
  Seconds cost{};  ///< In the survey.
  /// So many should make that sample. With 0 the harness looks for a number, and repeats the set-up at each
  /// try.
  std::int64_t iterations = 0;
  Seconds iteration{};
};

struct TracePlan {
  std::vector<Batch> batches;
  std::vector<std::vector<std::size_t>> members;  ///< Of each batch, by their places among the watches.
};

/// Deals the watches out to launches of one side. Those without iterations stay in their order where they
/// can.
TracePlan plan_traces(std::span<const Watch> watches, const Circumstances& given, std::size_t side,
                      bool parallel);

}  // namespace tandem
