#include "process/unix/kernel.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

namespace tandem::kernel {
namespace {

cpu_set_t cores_before_going;

}  // namespace

Traits traits() { return {.has_vfork = true, .open_descriptors = "/proc/self/fd"}; }

bool go_to_core(int core) {
  return ::sched_getaffinity(0, sizeof cores_before_going, &cores_before_going) == 0 && run_only_on({core});
}

bool send_back(int parent) {
  return ::sched_setaffinity(parent, sizeof cores_before_going, &cores_before_going) == 0;
}

bool isolate_child(int parent) {
#ifdef SYS_close_range
  constexpr unsigned close_on_exec = 1U << 2;  // CLOSE_RANGE_CLOEXEC
  ::syscall(SYS_close_range, 3, ~0U, close_on_exec);
#endif
  return ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent;
}

void enlarge_pipe(int descriptor, std::size_t bytes) { ::fcntl(descriptor, F_SETPIPE_SZ, bytes); }

Descriptor become_supervisor() {
  ::prctl(PR_SET_NAME, "tandem-spawner");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  return Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

void wait_for_any(std::span<pollfd> descriptors, std::chrono::nanoseconds longest) {
  const timespec limit{longest.count() / 1'000'000'000, longest.count() % 1'000'000'000};
  ::ppoll(descriptors.data(), descriptors.size(), &limit, nullptr);
}

/// The scheduler's account of the main thread, which stays readable until the child is reaped.
void read_before_reaping(int child, Usage& usage) {
  const std::string text = read_bytes(fmt::format("/proc/{}/schedstat", child)).value_or("");
  char* rest = nullptr;
  if (const double running = std::strtod(text.c_str(), &rest); running > 0) {
    usage.main_thread_cpu = Seconds(running * 1e-9);
    usage.run_queue = Seconds(std::strtod(rest, nullptr) * 1e-9);
  }
}

void kill_family(int child) {
  ::kill(-child, SIGKILL);
  ::kill(child, SIGKILL);  // it may have left its group
}

}  // namespace tandem::kernel
