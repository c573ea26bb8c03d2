#include "process/channel.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <tuple>

#include "model/error.hpp"
#include "process/signals.hpp"
#include "process/unix/descriptors.hpp"
#include "process/unix/spawn.hpp"

namespace tandem {
namespace {

constexpr std::size_t kept_error_bytes = 4096;

/// Keeps one end, which never blocks, and returns the child's. Unlike a pipe, a socket can be written to
/// without the risk of SIGPIPE, and be ended while a forked process still holds a copy.
Descriptor connect_child_end(Descriptor& ours) {
  Descriptor its;
  std::tie(ours, its) = make_socket_pair();
  ::fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  return its;
}

/// Appends what can be read at once, and returns whether there was any. Closes the source at its end.
bool append_available(Descriptor& source, std::string& to) {
  std::array<char, 65536> buffer;
  const auto count = ::read(source.get(), buffer.data(), buffer.size());
  if (count > 0) {
    to.append(buffer.data(), static_cast<std::size_t>(count));
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    source = Descriptor();
  }
  return count > 0;
}

}  // namespace

Channel::Channel(const Command& command) {
  auto request = to_spawn_request(command);
  if (!request) {
    throw Error(fmt::format("cannot find {} on PATH", command.argv.front()));
  }
  const Descriptor input = connect_child_end(input_);
  const Descriptor output = connect_child_end(output_);
  const Descriptor error = connect_child_end(error_);
  request->input = input.get();
  request->output = output.get();
  request->error = error.get();
  child_ = spawn(*request);
  if (child_ < 0) {
    throw Error(fmt::format("cannot start {}: {}", command.argv.front(), std::strerror(-child_)));
  }
}

Channel::State Channel::exchange(std::string_view& outgoing, std::string& incoming, Seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (output_) {
    const Seconds left = std::clamp<Seconds>(deadline - std::chrono::steady_clock::now(), {}, Seconds(3600));
    std::array<pollfd, 4> waits{{{output_.get(), POLLIN, 0},
                                 {outgoing.empty() ? -1 : input_.get(), POLLOUT, 0},
                                 {error_.get(), POLLIN, 0},
                                 {interrupt_descriptor(), POLLIN, 0}}};
    ::poll(waits.data(), waits.size(), static_cast<int>(left.count() * 1000) + 1);
    check_interrupt();
    if (waits[2].revents != 0) {
      read_errors();
    }
    if (waits[0].revents != 0 && append_available(output_, incoming)) {
      return State::open;
    }
    if (waits[1].revents != 0) {
      const auto sent = ::send(input_.get(), outgoing.data(), outgoing.size(), MSG_NOSIGNAL);
      if (sent > 0) {
        outgoing.remove_prefix(static_cast<std::size_t>(sent));
        return State::open;
      }
      if (errno != EAGAIN && errno != EINTR) {
        return State::closed;
      }
    }
    if (left == Seconds(0)) {
      return State::silent;
    }
  }
  return State::closed;
}

void Channel::close(Seconds grace) noexcept {
  if (child_ < 0) {
    return;
  }
  ::shutdown(input_.get(), SHUT_WR);
  if (!wait_for_exit(grace)) {
    ::kill(-child_, SIGTERM);
    wait_for_exit(Seconds(5));
  }
  // The child is not reaped yet, so its number still names this group.
  ::kill(-child_, SIGKILL);
  ::waitpid(child_, nullptr, 0);
  child_ = -1;
  output_ = Descriptor();
  read_errors();
}

void Channel::read_errors() {
  if (error_ && append_available(error_, errors_) && errors_.size() > kept_error_bytes) {
    errors_.erase(0, errors_.size() - kept_error_bytes);
  }
}

bool Channel::wait_for_exit(Seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  do {
    siginfo_t info{};
    if (::waitid(P_PID, static_cast<id_t>(child_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        info.si_pid != 0) {
      return true;
    }
    std::array<pollfd, 2> waits{{{output_.get(), POLLIN, 0}, {error_.get(), POLLIN, 0}}};
    ::poll(waits.data(), waits.size(), 2);
    read_errors();
    if (std::string unwanted; output_) {
      append_available(output_, unwanted);
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace tandem
