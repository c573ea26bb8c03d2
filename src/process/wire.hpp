#pragma once

#include <string>
#include <vector>

#include "process/supervisor.hpp"

namespace tandem {

/// From the driver to its spawner. One with no launches only cancels the current run, and gets no reply.
struct SpawnerOrder {
  std::vector<Launch> launches;
  Purpose purpose = Purpose::benchmark;
};

struct SpawnerReply {
  std::vector<Output> outputs;
  std::string error;
};

// Both ends are the same executable, so values travel as their bytes. Each returns false if the peer is gone.
bool send_message(int socket, SpawnerOrder order);
bool send_message(int socket, SpawnerReply reply);
bool receive_message(int socket, SpawnerOrder& order);
bool receive_message(int socket, SpawnerReply& reply);

}  // namespace tandem
