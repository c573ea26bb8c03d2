// The threads of a side stop and go on together, so that they still meet each other and never the other
// side's.
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <optional>

#include "agent/agent.hpp"

namespace tandem::agent {
namespace {

std::array<std::atomic<pid_t>, 256> members;

/// The count of Board::beats at which this side last got the turn, and when that turn is over.
std::atomic<std::uint32_t> last_turn{UINT32_MAX};
std::atomic<std::int64_t> slice_end{0};

/// What one thread has spent, without sitting out.
struct Spent {
  std::int64_t wall;  ///< Without its waits for a core.
  std::int64_t cpu;
  long waits;
};

/// One thread's timed loop, which lies between two readings of its CPU clock.
struct Loop {
  bool is_timed;
  int readings;
  std::int64_t told_start;
  Spent before;
  std::int64_t cpu_at_end;
};

/// What it has spent on sitting out. A signal handler adds to these.
struct Out {
  std::atomic<std::int64_t> wall;
  std::atomic<std::int64_t> cpu;
  std::atomic<long> waits;
};

[[gnu::tls_model("initial-exec")]] thread_local Out out;
[[gnu::tls_model("initial-exec")]] thread_local Loop loop;
[[gnu::tls_model("initial-exec")]] thread_local std::atomic<bool> is_sitting_out;

struct Start {
  ThreadFunction function;
  void* argument;
};

/// The kernel's account of this thread, which is opened when it is first needed.
[[gnu::tls_model("initial-exec")]] thread_local std::optional<int> schedstat;

std::int64_t time_without_core() {
  if (!schedstat) {
    schedstat = ::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  }
  return second_number_in(*schedstat);
}

enum class Edge { start, end };

/// The clocks are read nearest to the work that is timed, so that it takes in no other system call.
Spent spent_at(Edge edge) {
  // A slice may end between the readings.
  for (;;) {
    const std::int64_t wall_out = out.wall;
    Spent spent{-wall_out, -out.cpu, -out.waits};
    const auto read_waits = [&] {
      spent.wall -= time_without_core();
      spent.waits += waits();
    };
    if (edge == Edge::start) {
      read_waits();
    }
    spent.wall += read_real(CLOCK_MONOTONIC);
    spent.cpu += read_real(CLOCK_THREAD_CPUTIME_ID);
    if (edge == Edge::end) {
      read_waits();
    }
    if (out.wall == wall_out) {
      return spent;
    }
  }
}

/// Such a thread would work on through the other side's slices.
void stray_if_deaf() {
  if (board != nullptr && is_in_span() && blocks_slices()) {
    stray();
  }
}

/// Runs however a thread ends, as the destructor of its place among the members.
void retire(void* place) {
  is_sitting_out = true;  // it has nothing left to time
  drop_slice_timer();
  ::close(schedstat.value_or(-1));
  *static_cast<std::atomic<pid_t>*>(place) = 0;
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

/// Any thread may be without a core when its timer rings, so the first that hears one ends the slice.
void hand_on_if_due() {
  const std::int64_t now = read_real(CLOCK_MONOTONIC);
  std::int64_t end = slice_end;
  if (board->turn != my_index || now < end ||
      !slice_end.compare_exchange_strong(end, now + board->orders.slice) || !hand_on_within_span()) {
    return;
  }
  const pid_t process = ::getpid();
  const pid_t self = thread_id();
  const auto stop = [&](pid_t thread) {
    if (thread != 0 && thread != self) {
      ::syscall(SYS_tgkill, process, thread, slice_signal());
    }
  };
  stop(process);
  std::ranges::for_each(members, stop);
}

void await_slice() {
  const Board* const shared = board;  // the main thread may let go of it while this one waits
  await_turn();
  if (shared == nullptr) {
    return;
  }
  const std::int64_t now = read_real(CLOCK_MONOTONIC);
  if (const std::uint32_t turn = shared->beats; last_turn.exchange(turn) != turn) {
    slice_end = now + shared->orders.slice;
  }
  end_slice_after(std::max<std::int64_t>(slice_end - now, 1));
}

/// Everything that a thread does in this is left off its clocks.
template <class Work>
void off_the_clocks(Work work) {
  if (board == nullptr || !is_in_span()) {
    return;
  }
  is_sitting_out = true;
  const Spent before = spent_at(Edge::end);
  work();
  const Spent after = spent_at(Edge::start);
  out.cpu += after.cpu - before.cpu;
  out.waits += after.waits - before.waits;
  out.wall += after.wall - before.wall;
  is_sitting_out = false;
}

/// Waits until it is this side's turn, and sets this thread's timer for the end of that.
void sit_out() {
  const HeldSlice held;
  off_the_clocks(await_slice);
}

pthread_key_t membership;

void* run_member(void* given) {
  const Start start = *static_cast<Start*>(given);
  std::free(given);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ::pthread_once(&once, [] { ::pthread_key_create(&membership, retire); });
  const pid_t id = thread_id();
  auto* const place = std::ranges::find_if(members, [&](std::atomic<pid_t>& member) {
    pid_t vacant = 0;
    return member.compare_exchange_strong(vacant, id);
  });
  if (place == members.end() || ::pthread_setspecific(membership, place) != 0 || !make_slice_timer()) {
    stray();
  }
  stray_if_deaf();
  sit_out();
  return start.function(start.argument);
}

/// In a short run, chance decides how long each thread waits for a core. In a long one, threads that keep
/// working share the cores evenly, and those that mostly sleep do not wait for one.
std::int64_t length_of_loop(double crowding) {
  const Spent now = spent_at(Edge::end);
  loop.cpu_at_end = now.cpu;
  const auto working = static_cast<std::int64_t>(crowding * static_cast<double>(now.cpu - loop.before.cpu));
  return now.waits == loop.before.waits ? working : std::max(working, now.wall - loop.before.wall);
}

}  // namespace

bool has_crew() { return board != nullptr && board->orders.has_threads && board->orders.slice > 0; }

void enlist(ThreadFunction& function, void*& argument) {
  if (auto* const start = static_cast<Start*>(std::malloc(sizeof(Start)))) {
    *start = {function, argument};
    function = run_member;
    argument = start;
  }
}

void end_crews_slice(const siginfo_t& signal, const ucontext_t& context) {
  if (is_sitting_out) {  // a new thread's wait for its first turn
    return;
  }
  if (has_cut_a_wait_short(context.uc_mcontext)) {
    stray();
  }
  off_the_clocks([&] {
    if (signal.si_code == SI_TIMER) {
      hand_on_if_due();
    }
    await_slice();
  });
}

std::int64_t crew_time(clockid_t clock) {
  if (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID) {
    const bool is_own = clock == CLOCK_THREAD_CPUTIME_ID;
    loop.is_timed = !loop.is_timed;
    if (loop.is_timed) {
      loop.readings = 0;
      loop.before = spent_at(Edge::start);
      return is_own ? loop.before.cpu : -1;
    }
    // The harness reads the steady clock first, so this reading is the case's own.
    if (loop.readings == 0) {
      stray();
    }
    stray_if_deaf();
    return is_own ? loop.cpu_at_end : -1;
  }
  if (clock != CLOCK_MONOTONIC) {
    return -1;
  }
  if (!loop.is_timed) {
    return loop.told_start = read_real(clock);
  }
  // The harness reads once. A deadline that the case works out from a clock that lags would be over too soon.
  if (++loop.readings > 1) {
    stray();
  }
  return loop.told_start + length_of_loop(board->orders.crowding);
}

}  // namespace tandem::agent
