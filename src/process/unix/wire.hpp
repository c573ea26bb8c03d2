#pragma once

#include <string>
#include <vector>

#include "process/spawner.hpp"

namespace tandem {

struct SpawnerReply {
  std::vector<Output> outputs;
  std::string error;
};

// Both ends are the same executable, so values travel as their bytes. Each returns false if the peer is gone.
// An order with no launches only cancels the current run, and gets no reply.
bool send_message(int socket, SpawnerOrder order);
bool send_message(int socket, SpawnerReply reply);
bool receive_message(int socket, SpawnerOrder& order);
bool receive_message(int socket, SpawnerReply& reply);

}  // namespace tandem
