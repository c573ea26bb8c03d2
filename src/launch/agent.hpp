#pragma once

#include <deque>

#include "agent/protocol.hpp"
#include "process/shared_memory.hpp"

namespace tandem {

/// The library that is preloaded into benchmarks, and a board for each lane on which the sides meet.
class Agent {
 public:
  /// Throws Error.
  explicit Agent(std::size_t lanes);

  /// Clears the lane's board for new launches.
  void give_orders(std::size_t lane, const agent::Orders& orders);

  /// Makes the launch load the agent, ahead of what its own LD_PRELOAD names, and take this seat.
  void seat(Launch& launch, std::size_t lane, std::size_t index) const;

  const agent::Board& board(std::size_t lane) const;

 private:
  SharedMemory image_;
  std::deque<SharedMemory> boards_;
};

}  // namespace tandem
