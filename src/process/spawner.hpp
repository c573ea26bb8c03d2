#pragma once

#include <map>
#include <memory>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// What launches are for. A tool's log is appended to, it gets time to clean up before it is killed, and it
/// may leave a server behind.
enum class Purpose { benchmark, tool };

struct SpawnerOrder {
  std::vector<Launch> launches;  ///< They run at the same time.
  Purpose purpose = Purpose::benchmark;
};

class Spawner;
using Spawners = std::map<std::size_t, Spawner>;  ///< By lane.

/// Starts programs and watches them, one order at a time. Each back end has its own. Whatever it is running
/// ends when it is destroyed, and also when the driver is killed.
class Spawner {
 public:
  /// Programs inherit the environment and the working directory of this moment. Throws Error.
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
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tandem
