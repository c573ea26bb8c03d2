#pragma once

#include <map>
#include <vector>

#include "process/wire.hpp"

namespace tandem {

class Spawner;
using Spawners = std::map<std::size_t, Spawner>;  ///< By lane.

/// The driver's end of a small process that starts programs and watches them, one order at a time.
/// Destroying it ends whatever it is running.
class Spawner {
 public:
  /// Forks. Throws Error.
  Spawner();
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner();

  /// Throws Interrupted.
  void send(SpawnerOrder order);

  /// Waits for the order that was sent to end. Throws Error, and Interrupted once its programs are gone.
  std::vector<Output> receive();

  /// Waits until one of those with an order has an answer or an interrupt arrives, and returns its lane.
  static std::size_t first_to_answer(const Spawners& spawners);

 private:
  int pid_ = -1;
  Descriptor socket_;
  bool has_order_ = false;
};

}  // namespace tandem
