#pragma once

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

/// Gives the core to the next side that is in the same span, if there is one, and waits for it to come back.
void yield_within_span();

/// Gives the core away for good.
void leave_for_good();

// spans.cpp

bool is_in_span();
void enter_span();

/// Counts a reading of a wall clock within a span, and returns the CPU time that the span has had so far.
std::int64_t read_within_span();

/// Returns the time to tell the harness that the span took.
std::int64_t leave_span();

// pages.cpp

/// Gives the program and its own libraries a private copy of their code, at the same addresses. The physical
/// pages that the kernel keeps a file in stay the same from run to run, and can make one of two identical
/// files 5% slower in every round.
void move_code_to_fresh_pages();

// heap.cpp

/// Moves where the allocator puts what comes next, by amounts that follow from Orders::heap_seed.
void stir_heap(int blocks);

}  // namespace tandem::agent
