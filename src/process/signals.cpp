#include "process/signals.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "model/error.hpp"

namespace tandem {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
int interrupt_event = -1;
int interrupt_holds = 0;

extern "C" void on_interrupt(int signal) {
  // `timeout` and some CI runners send one request twice: to the process, and to its group.
  static std::time_t first_at = 0;
  const std::time_t now = std::time(nullptr);
  if (caught_signal != 0 && now > first_at + 1) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  first_at = caught_signal == 0 ? now : first_at;
  caught_signal = signal;
  ::eventfd_write(interrupt_event, 1);
}

}  // namespace

void catch_interrupts() {
  interrupt_event = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {  // nohup asks for it to stay ignored
    ::sigaction(SIGHUP, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void end_with_parent() { ::prctl(PR_SET_PDEATHSIG, SIGTERM); }

void check_interrupt() {
  if (caught_signal != 0 && interrupt_holds == 0) {
    throw Interrupted();
  }
}

bool is_interrupt_pending() { return caught_signal != 0; }

int interrupt_descriptor() { return interrupt_holds == 0 ? interrupt_event : -1; }

void sleep_for(Seconds duration) {
  pollfd interrupt{interrupt_descriptor(), POLLIN, 0};
  ::poll(&interrupt, 1, static_cast<int>(duration.count() * 1000));
  check_interrupt();
}

Uninterruptible::Uninterruptible() { ++interrupt_holds; }

Uninterruptible::~Uninterruptible() { --interrupt_holds; }

void resume_interrupt() {
  if (caught_signal != 0) {
    std::fflush(nullptr);
    std::signal(caught_signal, SIG_DFL);
    std::raise(caught_signal);
  }
}

}  // namespace tandem
