// Only the side whose turn it is runs, so the sides never race for the board.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "agent/agent.hpp"

namespace tandem::agent {
namespace {

void hand_to(int index) {
  board->turn = index;
  ++board->beats;
  ::syscall(SYS_futex, &board->turn, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

int furthest_behind() {
  int last = -1;
  for (int i = 0; i < board->orders.seats; ++i) {
    const Seat& seat = board->seats[i];
    if (!seat.gone && (last < 0 || seat.position < board->seats[last].position)) {
      last = i;
    }
  }
  return last;
}

void pass_to(int index) {
  if (index != my_index && !board->abandoned) {
    hand_to(index);
    await_turn();
  }
}

}  // namespace

void await_turn() {
  Board* const shared = board;  // the main thread may let go of it while another still waits
  if (shared == nullptr) {
    return;
  }
  constexpr timespec between_looks{0, 20'000'000};
  std::int64_t waited = 0;
  std::uint32_t beats = shared->beats;
  for (int holder = shared->turn; holder != my_index && !shared->abandoned; holder = shared->turn) {
    ::syscall(SYS_futex, &shared->turn, FUTEX_WAIT, holder, &between_looks, nullptr, 0);
    if (shared->turn != holder) {
      continue;
    }
    waited = shared->beats == beats ? waited + between_looks.tv_nsec : 0;
    beats = shared->beats;
    if (shared->ended != 0 || waited > shared->orders.patience) {
      shared->abandoned = true;
    }
  }
}

void yield_to_last() { pass_to(furthest_behind()); }

bool hand_on_within_span() {
  for (int step = 1; step < board->orders.seats; ++step) {
    const int index = (my_index + step) % board->orders.seats;
    if (const Seat& seat = board->seats[index]; !seat.gone && seat.position == my_seat().position) {
      hand_to(index);
      return true;
    }
  }
  return false;
}

void leave_for_good() {
  my_seat().gone = true;
  if (const int last = furthest_behind(); last >= 0 && board->turn == my_index) {
    hand_to(last);
  }
}

}  // namespace tandem::agent
