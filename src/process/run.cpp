#include "process/run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "model/error.hpp"
#include "process/signals.hpp"
#include "process/wire.hpp"

namespace tandem {
namespace {

[[noreturn]] void serve_as_spawner(int socket) {
  // Its own group keeps it alive when the driver's group is killed, and nobody waits on its copy of stdout.
  ::setpgid(0, 0);
  ::prctl(PR_SET_NAME, "tandem-spawner");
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

class Spawner {
 public:
  Spawner() {
    // If a standard stream was closed, nothing that we open may take its number.
    int null = 0;
    while ((null = ::open("/dev/null", O_RDWR)) >= 0 && null <= STDERR_FILENO) {
    }
    ::close(null);
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
      pid_ = ::fork();
    }
    if (pid_ < 0) {
      throw Error(fmt::format("cannot start a helper process: {}", std::strerror(errno)));
    }
    ::close(ends[pid_ == 0 ? 0 : 1]);
    if (pid_ == 0) {
      serve_as_spawner(ends[1]);
    }
    socket_ = Descriptor(ends[0]);
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    ::shutdown(socket_.get(), SHUT_RDWR);
    ::waitpid(pid_, nullptr, 0);
  }

  static Spawner& instance() {
    static Spawner spawner;
    return spawner;
  }

  std::vector<Output> run(SpawnerOrder order) {
    check_interrupt();
    send_message(socket_.get(), std::move(order));
    std::array<pollfd, 2> events{{{socket_.get(), POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}}};
    while (::poll(events.data(), events.size(), -1) < 0 && errno == EINTR) {
    }
    if (events[0].revents == 0) {
      send_message(socket_.get(), SpawnerOrder{});
    }
    SpawnerReply reply;
    const bool answered = receive_message(socket_.get(), reply);
    check_interrupt();
    if (!answered || !reply.error.empty()) {
      throw Error(answered ? reply.error : "the process that starts benchmarks was killed; run again");
    }
    return std::move(reply.outputs);
  }

 private:
  pid_t pid_ = -1;
  Descriptor socket_;
};

Output run_as_tool(const Launch& launch) {
  Output output = Spawner::instance().run({{launch}, Purpose::tool}).at(0);
  if (output.ending == Ending::not_started) {
    throw Error(fmt::format("{} {}; install it or put it on PATH", launch.command.argv.at(0),
                            describe_ending(output)));
  }
  return output;
}

}  // namespace

void start_spawner() { Spawner::instance(); }

Output run_process(const Launch& launch) { return Spawner::instance().run({{launch}}).at(0); }

std::vector<Output> run_processes_together(std::span<const Launch> launches) {
  return Spawner::instance().run({{launches.begin(), launches.end()}});
}

std::string describe_ending(const Output& output) {
  switch (output.ending) {
    case Ending::exited:
      return fmt::format("exited with status {}", output.code);
    case Ending::signalled: {
      const char* name = ::sigabbrev_np(output.code);
      return fmt::format("was killed by SIG{} (signal {})", name != nullptr ? name : "?", output.code);
    }
    case Ending::timed_out:
      return fmt::format("timed out after {:.3g} s", output.usage.wall.count());
    case Ending::not_started:
      return fmt::format("could not be started: {}", std::strerror(output.code));
    case Ending::guard:
      return "tried to write a file, open a socket or start a thread or process";
    case Ending::flooded:
      return fmt::format("printed more than the limit of {} MiB", max_log_bytes >> 20);
  }
  return "ended";
}

ToolOutput run_tool(const Command& command, std::optional<Seconds> timeout) {
  const TemporaryDirectory logs;
  const Launch launch{
      .command = command, .timeout = timeout, .log = logs.path() / "out", .error_log = logs.path() / "err"};
  return {run_as_tool(launch), read_bytes(launch.log).value_or(""),
          read_bytes(launch.error_log).value_or("")};
}

Output run_tool_logged(const Command& command, const fs::path& log) {
  std::error_code ignored;
  fs::create_directories(log.parent_path(), ignored);
  return run_as_tool({.command = command, .log = log});
}

}  // namespace tandem
