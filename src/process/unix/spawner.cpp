#include "process/spawner.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "model/error.hpp"
#include "process/signals.hpp"
#include "process/unix/descriptors.hpp"
#include "process/unix/kernel.hpp"
#include "process/unix/supervisor.hpp"
#include "process/unix/wire.hpp"

namespace tandem {
namespace {

/// A copy of the driver's locks, or of its end of another spawner's socket, would outlive the driver.
void close_all_but(int kept) {
  std::vector<int> numbers;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(kernel::traits().open_descriptors, ignored)) {
    numbers.push_back(std::atoi(entry.path().filename().c_str()));
  }
  for (const int number : numbers) {
    if (number != kept && (::fcntl(number, F_GETFD) & FD_CLOEXEC) != 0) {
      ::close(number);
    }
  }
}

[[noreturn]] void serve_as_spawner(int socket) {
  // Its own group keeps it alive when the driver's group is killed, and nobody waits on its copy of stdout.
  ::setpgid(0, 0);
  close_all_but(socket);
  const int null = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int standard : {0, 1, 2}) {
    ::dup2(null, standard);
  }
  {
    Supervisor supervisor(socket);
    for (SpawnerOrder order; receive_message(socket, order);) {
      if (order.launches.empty()) {
        continue;
      }
      SpawnerReply reply;
      try {
        reply.outputs = supervisor.run(order.launches, order.purpose);
      } catch (const std::exception& error) {
        reply.error = error.what();
      }
      send_message(socket, std::move(reply));
    }
  }
  ::_exit(0);
}

/// The place of the first socket that is readable; past the last if an interrupt came first.
std::size_t await_readable(const std::vector<int>& sockets) {
  std::vector<pollfd> events;
  events.reserve(sockets.size() + 1);
  for (const int socket : sockets) {
    events.push_back({socket, POLLIN, 0});
  }
  events.push_back({interrupt_descriptor(), POLLIN, 0});
  while (::poll(events.data(), events.size(), -1) < 0 && errno == EINTR) {
  }
  const auto first =
      std::find_if(events.begin(), events.end(), [](const pollfd& e) { return e.revents != 0; });
  return static_cast<std::size_t>(first - events.begin());
}

}  // namespace

/// The driver's end of a small process that does the work.
struct Spawner::State {
  int pid = -1;
  Descriptor socket;
  bool has_order = false;
};

Spawner::Spawner() : state_(std::make_unique<State>()) {
  // If a standard stream was closed, nothing that we open may take its number.
  int null = 0;
  while ((null = ::open("/dev/null", O_RDWR)) >= 0 && null <= STDERR_FILENO) {
  }
  ::close(null);
  auto [ours, its] = make_socket_pair();
  state_->pid = ::fork();
  if (state_->pid < 0) {
    throw Error(fmt::format("cannot start a helper process: {}", std::strerror(errno)));
  }
  if (state_->pid == 0) {
    ours = Descriptor();
    serve_as_spawner(its.get());
  }
  state_->socket = std::move(ours);
}

Spawner::~Spawner() {
  ::shutdown(state_->socket.get(), SHUT_RDWR);
  ::waitpid(state_->pid, nullptr, 0);
}

void Spawner::send(SpawnerOrder order) {
  check_interrupt();
  send_message(state_->socket.get(), std::move(order));
  state_->has_order = true;
}

std::vector<Output> Spawner::receive() {
  state_->has_order = false;
  if (await_readable({state_->socket.get()}) != 0) {
    send_message(state_->socket.get(), SpawnerOrder{});
  }
  SpawnerReply reply;
  const bool answered = receive_message(state_->socket.get(), reply);
  check_interrupt();
  if (!answered || !reply.error.empty()) {
    throw Error(answered ? reply.error : "the process that starts benchmarks was killed; run again");
  }
  return std::move(reply.outputs);
}

std::size_t Spawner::first_to_answer(const Spawners& spawners) {
  std::vector<std::size_t> lanes;
  std::vector<int> sockets;
  for (const auto& [lane, spawner] : spawners) {
    if (spawner.state_->has_order) {
      lanes.push_back(lane);
      sockets.push_back(spawner.state_->socket.get());
    }
  }
  return lanes[std::min(await_readable(sockets), sockets.size() - 1)];
}

}  // namespace tandem
