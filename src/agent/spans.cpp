#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <utility>

#include "agent/agent.hpp"

namespace tandem::agent {
namespace {

/// Google Benchmark accepts a run whose real time is five times what it was asked for, whatever else it is
/// told.
constexpr std::int64_t most_steered_multiple = 5;

/// No harness needs this many tries to find its number of iterations, so the case pauses its timer.
constexpr int most_tries = 40;

std::atomic<bool> in_span{false};
bool has_begun = false;
[[gnu::tls_model("initial-exec")]] thread_local std::optional<timer_t> slice_timer;
std::int64_t first_span_began = 0;
std::int64_t span_began = 0;
std::int64_t span_began_on_wall = 0;
int tries = 0;
int wall_readings = 0;
std::atomic<long> excused_waits{0};

void on_slice_end(int /*signal*/, siginfo_t* signal, void* context) {
  if (!in_span || board == nullptr || board->abandoned) {
    return;
  }
  const int saved_errno = errno;
  if (has_crew()) {
    end_crews_slice(*signal, *static_cast<ucontext_t*>(context));
  } else {
    const Unclocked unclocked;
    const long before = waits();
    // More signals would cut its sleeps short, and the span is of no use anyway.
    if (before == excused_waits) {
      hand_on_within_span();
      await_turn();
      excused_waits = waits();
      end_slice_after(board->orders.slice);
    }
  }
  errno = saved_errno;
}

void set_up_slices() {
  // The program may be on a fibre's small stack when the signal comes.
  static std::array<char, 65536> spare_stack;
  if (stack_t current{}; ::sigaltstack(nullptr, &current) == 0 && (current.ss_flags & SS_DISABLE) != 0) {
    const stack_t spare{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
    ::sigaltstack(&spare, nullptr);
  }
  struct sigaction action {};
  action.sa_sigaction = on_slice_end;
  action.sa_flags = SA_RESTART | SA_ONSTACK | SA_SIGINFO;
  if (::sigaction(slice_signal(), &action, nullptr) != 0 || !make_slice_timer()) {
    my_seat().deaf = true;
  }
}

bool hears_slices() {
  struct sigaction action {};
  return !blocks_slices() && ::sigaction(slice_signal(), nullptr, &action) == 0 &&
         action.sa_sigaction == on_slice_end;
}

void begin_lockstep() {
  has_begun = true;
  if (board->orders.slice > 0) {
    // Under this policy a side that is woken does not preempt the one that woke it.
    const sched_param no_priority{};
    ::sched_setscheduler(0, SCHED_BATCH, &no_priority);
    set_up_slices();
  }
  await_turn();
}

std::int64_t resident_bytes() {
  const int file = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  const std::int64_t pages = second_number_in(file);
  ::close(file);
  return pages * ::getpagesize();
}

/// What all sides are told about a span that is no sample, or 0 if it is one.
std::int64_t agreed_time(std::uint32_t position) {
  std::int64_t shortest = INT64_MAX;
  std::int64_t longest = 0;
  for (int i = 0; i < board->orders.seats; ++i) {
    const std::int64_t length = board->seats[i].length[position / 2 % 2];
    shortest = std::min(shortest, length);
    longest = std::max(longest, length);
  }
  const std::int64_t least = board->orders.least_sample;
  if (shortest >= least) {
    tries = 0;
    return 0;
  }
  if (longest >= most_steered_multiple * least || ++tries > most_tries) {
    stray();
  }
  return std::max<std::int64_t>(shortest, 1);
}

bool is_with_the_others(std::uint32_t position) {
  return std::all_of(board->seats.begin(), board->seats.begin() + board->orders.seats,
                     [&](const Seat& seat) { return seat.position >= position; });
}

}  // namespace

// Programs that want a real-time signal take the first or the last.
int slice_signal() { return SIGRTMAX - 5; }

std::int64_t second_number_in(int file) {
  std::array<char, 96> text{};
  const bool is_read = ::pread(file, text.data(), text.size() - 1, 0) > 0;
  char* second = text.data();
  std::strtoll(text.data(), &second, 10);
  return is_read ? std::strtoll(second, nullptr, 10) : 0;
}

long waits() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

bool make_slice_timer() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = thread_id();
  event.sigev_signo = slice_signal();
  if (timer_t made{}; ::timer_create(CLOCK_MONOTONIC, &event, &made) == 0) {
    slice_timer = made;
  }
  return slice_timer.has_value();
}

void drop_slice_timer() {
  if (const auto timer = std::exchange(slice_timer, std::nullopt)) {
    ::timer_delete(*timer);
  }
}

void end_slice_after(std::int64_t time) {
  if (slice_timer) {
    const itimerspec once{{}, {time / 1'000'000'000, time % 1'000'000'000}};
    ::timer_settime(*slice_timer, 0, &once, nullptr);
  }
}

HeldSlice::HeldSlice() {
  sigset_t slices;
  ::sigemptyset(&slices);
  ::sigaddset(&slices, slice_signal());
  ::sigprocmask(SIG_BLOCK, &slices, &before_);
}

HeldSlice::~HeldSlice() { ::sigprocmask(SIG_SETMASK, &before_, nullptr); }

pid_t thread_id() { return static_cast<pid_t>(::syscall(SYS_gettid)); }

void stray() {
  my_seat().strayed = true;
  if (board->orders.spans == Spans::cpu_clock || has_crew()) {  // nothing that follows could be a sample
    board->abandoned = true;
    leave_for_good();
    ::_exit(0);
  }
}

bool blocks_slices() {
  sigset_t blocked;
  return ::sigprocmask(SIG_BLOCK, nullptr, &blocked) != 0 || ::sigismember(&blocked, slice_signal()) != 0;
}

bool is_in_span() { return in_span; }

std::int64_t read_within_span() {
  // The harness reads once. A deadline that the case itself works out from a clock that lags would be over
  // before it was waited for.
  if (++wall_readings > 1) {
    in_span = false;
    stray();
  }
  return own_cpu() - span_began;
}

void enter_span() {
  const bool sliced = board->orders.slice > 0;
  const bool is_first = !has_begun;
  {
    const Unclocked unclocked;
    if (is_first) {
      begin_lockstep();
    }
    ++my_seat().position;
    // Without slices a side goes straight on, with its caches as its set-up left them.
    if (sliced || is_first) {
      yield_to_last();
    }
    excused_waits = waits();
    wall_readings = 0;
    in_span = true;
    if (sliced && hears_slices()) {
      end_slice_after(board->orders.slice);
    } else if (sliced) {
      my_seat().deaf = true;  // it may hear again by the time that it reports the case
    }
  }
  span_began_on_wall = own_wall();
  span_began = own_cpu();
  first_span_began = is_first ? span_began : first_span_began;
}

std::int64_t leave_span() {
  in_span = false;
  const std::int64_t ended = own_cpu();
  const std::int64_t cpu = ended - span_began;
  const std::int64_t wall = own_wall() - span_began_on_wall;
  const Unclocked unclocked;
  Seat& seat = my_seat();
  if (board->orders.slice > 0) {
    end_slice_after(0);
    seat.deaf = seat.deaf || !hears_slices();
  }
  const bool waited = waits() != excused_waits;
  seat.waited = seat.waited || waited;
  const bool was_together = !board->abandoned;
  const std::uint32_t position = seat.position + 1;
  const std::int64_t length = waited ? wall : cpu;
  seat.length[position / 2 % 2] = length;
  seat.position = position;
  yield_to_last();
  if (!was_together || !is_with_the_others(position)) {
    stray();
    return cpu;
  }
  if (const std::int64_t agreed = agreed_time(position); agreed > 0) {
    return agreed;
  }
  if (const int count = seat.sample_count; count < most_samples) {
    board->samples[my_index][count] = {length, ended - first_span_began, resident_bytes(), position, waited};
    seat.sample_count = count + 1;
  }
  return length;
}

}  // namespace tandem::agent
