#include "process/unix/kernel.hpp"

#include <fcntl.h>

#include <unistd.h>
#include <cerrno>
#include <csignal>
#include <tuple>

#include "process/posix/flavour.hpp"
#include "process/unix/descriptors.hpp"

namespace tandem::kernel {
namespace {

int child_signal_end = -1;

extern "C" void on_child_signal(int /*signal*/) {
  const int before = errno;
  std::ignore = ::write(child_signal_end, "", 1);
  errno = before;
}

bool refuse() {
  errno = ENOSYS;
  return false;
}

}  // namespace

bool run_only_on(const std::vector<int>& /*cores*/) { return refuse(); }
bool go_to_core(int /*core*/) { return refuse(); }
bool send_back(int /*parent*/) { return refuse(); }
bool guard_child(bool /*allows_threads*/) { return refuse(); }

bool isolate_child(int /*parent*/) { return true; }

void enlarge_pipe(int /*descriptor*/, std::size_t /*bytes*/) {}

Descriptor become_supervisor() {
  static Ends ends = make_pipe();
  child_signal_end = ends.second.get();
  ::fcntl(ends.first.get(), F_SETFL, O_NONBLOCK);
  ::fcntl(child_signal_end, F_SETFL, O_NONBLOCK);
  struct sigaction action {};
  action.sa_handler = on_child_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGCHLD, &action, nullptr);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  ::sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  return std::move(ends.first);
}

void wait_for_any(std::span<pollfd> descriptors, std::chrono::nanoseconds longest) {
  ::poll(descriptors.data(), static_cast<nfds_t>(descriptors.size()),
         static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(longest).count()));
}

void read_before_reaping(int /*child*/, Usage& /*usage*/) {}

void kill_family(int child) {
  std::vector<int> family{child};
  for (std::size_t next = 0; next < family.size(); ++next) {
    const std::vector<int> children = flavour::children_of(family[next]);
    family.insert(family.end(), children.begin(), children.end());
  }
  ::kill(-child, SIGKILL);
  for (const int process : family) {
    ::kill(process, SIGKILL);
  }
}

// Orphans go to the system's first process, out of reach.
std::set<int> child_processes() { return {}; }
void kill_strays(const std::set<int>& /*spared*/) {}

}  // namespace tandem::kernel
