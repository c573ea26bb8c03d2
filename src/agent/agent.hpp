#pragma once

#include <csignal>
#include <ctime>

#include "agent/protocol.hpp"

// The agent's parts. It runs inside other people's programs and in a signal handler, so it uses the C library
// alone. Times are in nanoseconds.
namespace tandem::agent {

/// Null unless the driver started this program, and in a forked child.
inline Board* board = nullptr;
inline int my_index = 0;

inline Seat& my_seat() { return board->seats[my_index]; }

// clocks.cpp

int real_clock_gettime(clockid_t clock, timespec* time);
std::int64_t read_real(clockid_t clock);

/// Reads a clock less a time that a signal handler may add to.
std::int64_t read_without(clockid_t clock, const std::atomic<std::int64_t>& left_out);

/// This thread's CPU time, without what the agent has spent on handing the core over.
std::int64_t own_cpu();

/// While one exists, `own_cpu` stands still.
class Unclocked {
 public:
  Unclocked();
  Unclocked(const Unclocked&) = delete;
  Unclocked& operator=(const Unclocked&) = delete;
  ~Unclocked();

 private:
  std::int64_t began_;
  std::int64_t began_on_wall_;
};

/// The steady clock, without the time for which another side had the core.
std::int64_t own_wall();

/// What the program is told when it reads the steady clock. With Orders::stops_wall_clock it advances with
/// `own_cpu`.
std::int64_t told_steady_time();

/// Ends the hurry of Orders::hurry, if it has begun.
void end_hurry();

// baton.cpp

/// Waits until this side has the core.
void await_turn();

/// Gives the core to the side that is furthest behind, and waits until that is this one.
void yield_to_last();

/// Gives the core to the next side that is in the same span. Returns false if there is none.
bool hand_on_within_span();

/// Gives the core away for good.
void leave_for_good();

// spans.cpp

pid_t thread_id();

/// The second number in an open file of /proc, or 0.
std::int64_t second_number_in(int file);

/// How often this thread has slept or blocked.
long waits();

/// The signal that ends a slice. Each thread that is to get it from a timer makes its own.
int slice_signal();
bool make_slice_timer();
void drop_slice_timer();

/// Sets this thread's timer, or stops it if the time is 0.
void end_slice_after(std::int64_t time);

/// While it exists, this thread does not hear that a slice has ended.
class HeldSlice {
 public:
  HeldSlice();
  HeldSlice(const HeldSlice&) = delete;
  HeldSlice& operator=(const HeldSlice&) = delete;
  ~HeldSlice();

 private:
  sigset_t before_{};
};

/// Whether this thread has blocked the signal that ends a slice.
bool blocks_slices();

bool is_in_span();
void enter_span();

/// Counts a reading of a wall clock within a span, and returns the CPU time that the span has had so far.
std::int64_t read_within_span();

/// Returns the time to tell the harness that the span took.
std::int64_t leave_span();

/// Marks this side as out of step, and ends it unless later spans can do without the others.
void stray();

// crew.cpp

using ThreadFunction = void* (*)(void*);

/// Whether the program's threads are to take their slices together.
bool has_crew();

/// Changes what a new thread will run, so that it joins the crew.
void enlist(ThreadFunction& function, void*& argument);

/// Handles the signal that ends a slice. The first thread to get it from its timer sends it to the others.
void end_crews_slice(const siginfo_t& signal, const ucontext_t& context);

/// What a thread of the crew is told, or a negative time where it is to read the real clock. Its timed loop
/// leaves out the time for which it sat out, and has an even share of the waits for a core.
std::int64_t crew_time(clockid_t clock);

// pages.cpp

/// Gives the program and its own libraries a private copy of their code, at the same addresses. The physical
/// pages that the kernel keeps a file in stay the same from run to run, and can make one of two identical
/// files 5% slower in every round.
void move_code_to_fresh_pages();

// heap.cpp

/// Moves where the allocator puts what comes next, by amounts that follow from Orders::heap_seed.
void stir_heap(int blocks);

}  // namespace tandem::agent
