#include "process/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <ctime>

#include "model/error.hpp"
#include "process/backend.hpp"

namespace tandem {
namespace {

std::atomic<int> caught_signal = 0;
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
  backend::wake_waits();
}

}  // namespace

bool backend::are_interrupts_held() { return interrupt_holds > 0; }

void catch_interrupts() { backend::call_on_interrupt(on_interrupt); }

void check_interrupt() {
  if (caught_signal != 0 && interrupt_holds == 0) {
    throw Interrupted();
  }
}

bool is_interrupt_pending() { return caught_signal != 0; }

void sleep_for(Seconds duration) {
  backend::wait_for(duration);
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
