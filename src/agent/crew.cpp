// The threads of a side stop and go on together, so that they still meet each other and never the other
// side's.
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "agent/agent.hpp"

namespace tandem::agent {
namespace {

std::array<std::atomic<pid_t>, 256> members;
std::atomic<int> member_count{0};

/// One thread's timed loop, which lies between two readings of its CPU clock.
struct Loop {
  std::atomic<bool> is_timed;
  std::atomic<std::int64_t> time_out;
  int readings;
};

[[gnu::tls_model("initial-exec")]] thread_local Loop loop;
[[gnu::tls_model("initial-exec")]] thread_local std::atomic<bool> is_sitting_out;

struct Start {
  ThreadFunction function;
  void* argument;
};

/// Such a thread would work on through the other side's slices.
void stray_if_deaf() {
  if (board != nullptr && is_in_span() && blocks_slices()) {
    stray();
  }
}

void* run_member(void* given) {
  const Start start = *static_cast<Start*>(given);
  std::free(given);
  const auto id = static_cast<pid_t>(::syscall(SYS_gettid));
  auto* const place = std::ranges::find_if(members, [&](std::atomic<pid_t>& member) {
    pid_t vacant = 0;
    return member.compare_exchange_strong(vacant, id);
  });
  stray_if_deaf();
  sit_out();
  void* const result = start.function(start.argument);
  if (place != members.end()) {
    *place = 0;
  }
  --member_count;
  return result;
}

/// Whether the signal came in a system call that it thereby ended, such as a sleep.
bool has_cut_a_wait_short([[maybe_unused]] const mcontext_t& state) {
#if defined(__x86_64__)
  // The instruction `syscall` leaves the address that follows it in RCX.
  return state.gregs[REG_RAX] == -EINTR && state.gregs[REG_RCX] == state.gregs[REG_RIP];
#elif defined(__aarch64__)
  return static_cast<std::int64_t>(state.regs[0]) == -EINTR;
#else
  return true;
#endif
}

}  // namespace

bool has_crew() { return board != nullptr && board->orders.has_threads && board->orders.slice > 0; }

void enlist(ThreadFunction& function, void*& argument) {
  if (auto* const start = static_cast<Start*>(std::malloc(sizeof(Start)))) {
    *start = {function, argument};
    function = run_member;
    argument = start;
    ++member_count;
  }
}

void end_crews_slice(const siginfo_t& signal, const ucontext_t& context) {
  if (is_sitting_out) {  // a new thread's wait for its first turn
    return;
  }
  if (has_cut_a_wait_short(context.uc_mcontext)) {
    stray();
  }
  // A thread without a core of its own would wait for one while it should be sitting out.
  if (signal.si_code == SI_TIMER && member_count < board->orders.cores && hand_on_within_span()) {
    for (const pid_t member : members) {
      if (member != 0) {
        ::syscall(SYS_tgkill, ::getpid(), member, signal.si_signo);
      }
    }
  }
  sit_out();
}

void sit_out() {
  if (board != nullptr && is_in_span()) {
    const std::int64_t began = read_real(CLOCK_MONOTONIC);
    is_sitting_out = true;
    await_turn();
    is_sitting_out = false;
    loop.time_out += loop.is_timed ? read_real(CLOCK_MONOTONIC) - began : 0;
  }
}

std::int64_t crew_time(clockid_t clock) {
  if (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID) {
    if (loop.is_timed) {
      // The harness reads the steady clock first, so this reading is the case's own.
      if (loop.readings == 0) {
        stray();
      }
      stray_if_deaf();
    }
    loop.is_timed = !loop.is_timed;
    loop.time_out = 0;
    loop.readings = 0;
  }
  if (clock != CLOCK_MONOTONIC || !loop.is_timed) {
    return -1;
  }
  // The harness reads once. A deadline that the case works out from a clock that lags would be over too soon.
  if (++loop.readings > 1) {
    stray();
  }
  return read_without(CLOCK_MONOTONIC, loop.time_out);
}

}  // namespace tandem::agent
