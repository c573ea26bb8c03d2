// The C library's functions that the agent stands in for.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "agent/agent.hpp"

namespace tandem::agent {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local bool is_main_thread = false;
bool owns_seat = false;
bool is_busy = false;  ///< An allocator that the agent calls may read a clock.
std::int64_t told_cpu = 0;

template <class Function>
Function* next(Function*& found, const char* name) {
  if (found == nullptr) {
    found = reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
  }
  return found;
}

void forget_board() {
  if (board != nullptr && owns_seat) {
    my_seat().crowded = true;
  }
  board = nullptr;
}

/// A launcher loads the agent too, so the seat goes to the first process that reads a harness's clock.
bool take_seat() {
  if (std::int32_t vacant = 0; !owns_seat) {
    owns_seat = my_seat().owner.compare_exchange_strong(vacant, ::getpid());
    my_seat().crowded = my_seat().crowded || !owns_seat;
  }
  return owns_seat;
}

[[gnu::constructor]] void attach() {
  const char* seat = std::getenv(seat_variable);
  void* mapped = seat == nullptr ? MAP_FAILED
                                 : ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED,
                                          board_descriptor, 0);
  if (mapped == MAP_FAILED) {
    return;
  }
  my_index = std::atoi(seat);
  board = static_cast<Board*>(mapped);
  my_seat().loaded = true;
  ::pthread_atfork(nullptr, nullptr, forget_board);
  move_code_to_fresh_pages();
  stir_heap(24);
  is_main_thread = true;
}

[[gnu::destructor]] void detach() {
  if (board != nullptr && is_main_thread && owns_seat) {
    if (is_in_span() && board->orders.spans == Spans::reports) {
      leave_span();
    }
    leave_for_good();
    board = nullptr;
  }
}

std::int64_t cross_cpu_clock() {
  if (is_in_span()) {
    told_cpu += leave_span();
  } else {
    enter_span();
  }
  return told_cpu;
}

/// Google Benchmark stops looking for a number of iterations once much real time has passed, so the other
/// side's time is kept from it.
std::int64_t steered_wall_time(clockid_t clock) {
  static std::int64_t before_span = 0;
  if (!is_in_span()) {
    before_span = clock == CLOCK_MONOTONIC ? read_real(clock) : before_span;
    return -1;
  }
  const std::int64_t so_far = read_within_span();
  return clock == CLOCK_MONOTONIC ? before_span + so_far : -1;
}

void begin_reported_span() {
  if (board->orders.spans == Spans::reports && !is_in_span() && take_seat()) {
    enter_span();
  }
}

/// Negative where the program is to read the real clock.
std::int64_t told_time(clockid_t clock) {
  const Orders& orders = board->orders;
  if (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID) {
    if (orders.spans == Spans::none || orders.has_threads) {
      return -1;
    }
    return orders.spans == Spans::cpu_clock && take_seat() ? cross_cpu_clock() : own_cpu();
  }
  if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME) {
    return -1;
  }
  if (orders.spans == Spans::cpu_clock) {
    return steered_wall_time(clock);
  }
  if (clock == CLOCK_MONOTONIC) {
    begin_reported_span();
  }
  return clock == CLOCK_MONOTONIC && (orders.stops_wall_clock || orders.hurry > 0) ? told_steady_time() : -1;
}

void before_writing(int descriptor) {
  if (!is_main_thread || is_busy || board == nullptr) {
    return;
  }
  end_hurry();
  if (descriptor != board->orders.report_descriptor) {
    return;
  }
  const int saved_errno = errno;
  is_busy = true;
  if (board->orders.spans == Spans::reports && is_in_span()) {
    leave_span();
  }
  if (descriptor == result_descriptor) {  // the program's own output may come from within a timed loop
    stir_heap(1);
  }
  is_busy = false;
  errno = saved_errno;
}

bool is_result(const char* path) {
  return board != nullptr && path != nullptr && std::strcmp(path, result_path) == 0;
}

}  // namespace

// The symbols are named apart from the functions, so that these need not repeat the library's declarations.
#pragma GCC visibility push(default)
int read_clock(clockid_t clock, timespec* time) __asm__("clock_gettime");
ssize_t write_bytes(int descriptor, const void* bytes, std::size_t size) __asm__("write");
ssize_t write_parts(int descriptor, const iovec* parts, int count) __asm__("writev");
int flush_stream(FILE* stream) __asm__("fflush");
FILE* open_stream(const char* path, const char* mode) __asm__("fopen");
FILE* open_large_stream(const char* path, const char* mode) __asm__("fopen64");
int sleep_for(const timespec* time, timespec* left) __asm__("nanosleep");
int change_personality(unsigned long persona) __asm__("personality");
int create_thread(pthread_t* thread, const pthread_attr_t* attributes, ThreadFunction function,
                  void* argument) __asm__("pthread_create");
#pragma GCC visibility pop

int read_clock(clockid_t clock, timespec* time) {
  if (board != nullptr && !is_main_thread && owns_seat && !board->orders.has_threads) {
    my_seat().crowded = true;
  }
  const int saved_errno = errno;
  std::int64_t told = board != nullptr && is_main_thread && !is_busy ? told_time(clock) : -1;
  told = has_crew() ? crew_time(clock) : told;
  errno = saved_errno;
  if (told < 0) {
    return real_clock_gettime(clock, time);
  }
  *time = {told / 1'000'000'000, told % 1'000'000'000};
  return 0;
}

ssize_t write_bytes(int descriptor, const void* bytes, std::size_t size) {
  static decltype(&write_bytes) real = nullptr;
  before_writing(descriptor);
  return next(real, "write")(descriptor, bytes, size);
}

ssize_t write_parts(int descriptor, const iovec* parts, int count) {
  static decltype(&write_parts) real = nullptr;
  before_writing(descriptor);
  return next(real, "writev")(descriptor, parts, count);
}

int flush_stream(FILE* stream) {
  static decltype(&flush_stream) real = nullptr;
  if (stream != nullptr) {
    before_writing(::fileno_unlocked(stream));
  }
  return next(real, "fflush")(stream);
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, ThreadFunction function,
                  void* argument) {
  static decltype(&create_thread) real = nullptr;
  // Otherwise the new thread would run its timed loop while this one waits for the side's turn.
  if (board != nullptr && board->orders.has_threads && is_main_thread && !is_busy) {
    begin_reported_span();
  }
  if (has_crew()) {
    enlist(function, argument);
  }
  return next(real, "pthread_create")(thread, attributes, function, argument);
}

// A lock may back off with a sleep. The thread hears of the slice's end after that, so as not to cut it
// short.
int sleep_for(const timespec* time, timespec* left) {
  static decltype(&sleep_for) real = nullptr;
  if (!has_crew()) {
    return next(real, "nanosleep")(time, left);
  }
  const HeldSlice held;
  return next(real, "nanosleep")(time, left);
}

// The guard forbids opening any file for writing, so the result file is open already.
FILE* open_stream(const char* path, const char* mode) {
  static decltype(&open_stream) real = nullptr;
  return is_result(path) ? ::fdopen(result_descriptor, mode) : next(real, "fopen")(path, mode);
}

FILE* open_large_stream(const char* path, const char* mode) {
  static decltype(&open_stream) real = nullptr;
  return is_result(path) ? ::fdopen(result_descriptor, mode) : next(real, "fopen64")(path, mode);
}

// Google Benchmark restarts itself without address randomisation, unless it is told that this is off. With it
// on, a lucky or unlucky address lasts for one round only.
int change_personality(unsigned long persona) {
  const auto previous = static_cast<int>(::syscall(SYS_personality, persona));
  return board != nullptr && previous != -1 ? previous | ADDR_NO_RANDOMIZE : previous;
}

}  // namespace tandem::agent
