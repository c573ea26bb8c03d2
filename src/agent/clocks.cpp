#include <dlfcn.h>

#include <algorithm>

#include "agent/agent.hpp"

namespace tandem::agent {
namespace {

/// The CPU clock takes a system call, so a shorter gap between two readings is taken from the wall clock.
constexpr std::int64_t short_gap = 40'000;

// Catch2 reads its clock in a tight loop for 0.6 s to learn the resolution. Stretching those readings ends
// the loop in milliseconds.
constexpr std::int64_t tight_gap = 1600;
constexpr int readings_before_hurry = 200;
constexpr int most_hurried_readings = 1'000'000;

std::atomic<std::int64_t> unclocked_cpu{0};
std::atomic<std::int64_t> unclocked_wall{0};
std::atomic<bool> cpu_is_stale{true};

/// How long the program has run, as it is told.
class Stopwatch {
 public:
  std::int64_t read(std::int64_t real) {
    const std::int64_t gap = real - last_real_;
    last_real_ = real;
    hurry(gap);
    if (!board->orders.stops_wall_clock) {
      return real + ahead_;
    }
    const std::int64_t before = told_;
    if (gap < short_gap && !cpu_is_stale) {
      told_ += gap;
    } else {
      cpu_is_stale = false;
      const std::int64_t cpu = own_cpu();
      start_ = start_ == 0 ? real - cpu : start_;
      told_ = std::max(told_, start_ + cpu);
    }
    gained_ += before == 0 ? 0 : (told_ - before) * (board->orders.clock_rate - 1);
    return told_ + ahead_ + gained_;
  }

  void end_hurry() {
    if (tight_readings_ >= readings_before_hurry) {
      tight_readings_ = most_hurried_readings;
      ahead_ = 0;  // a deadline that is worked out from this clock must not lie far in the kernel's future
    }
  }

 private:
  void hurry(std::int64_t gap) {
    if (board->orders.hurry == 0 || tight_readings_ >= most_hurried_readings) {
      return;
    }
    if (gap >= tight_gap) {
      tight_readings_ = tight_readings_ < readings_before_hurry ? 0 : tight_readings_;
    } else if (++tight_readings_ > readings_before_hurry) {
      ahead_ += std::max<std::int64_t>(board->orders.hurry - gap * board->orders.clock_rate, 0);
    }
  }

  std::int64_t last_real_ = 0;
  std::int64_t start_ = 0;
  std::int64_t told_ = 0;
  std::int64_t ahead_ = 0;
  std::int64_t gained_ = 0;
  int tight_readings_ = 0;
};

Stopwatch stopwatch;

}  // namespace

int real_clock_gettime(clockid_t clock, timespec* time) {
  static decltype(&::clock_gettime) real = nullptr;
  if (real == nullptr) {
    real = reinterpret_cast<decltype(real)>(::dlsym(RTLD_NEXT, "clock_gettime"));
  }
  return real(clock, time);
}

std::int64_t read_real(clockid_t clock) {
  timespec time{};
  real_clock_gettime(clock, &time);
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

std::int64_t read_without(clockid_t clock, const std::atomic<std::int64_t>& left_out) {
  // A slice may end between the two readings.
  for (;;) {
    const std::int64_t before = left_out;
    const std::int64_t time = read_real(clock);
    if (left_out == before) {
      return time - before;
    }
  }
}

std::int64_t own_cpu() { return read_without(CLOCK_THREAD_CPUTIME_ID, unclocked_cpu); }

std::int64_t own_wall() { return read_without(CLOCK_MONOTONIC, unclocked_wall); }

Unclocked::Unclocked()
    : began_(read_real(CLOCK_THREAD_CPUTIME_ID)), began_on_wall_(read_real(CLOCK_MONOTONIC)) {}

Unclocked::~Unclocked() {
  unclocked_wall += read_real(CLOCK_MONOTONIC) - began_on_wall_;
  unclocked_cpu += read_real(CLOCK_THREAD_CPUTIME_ID) - began_;
  cpu_is_stale = true;
}

std::int64_t told_steady_time() { return stopwatch.read(read_real(CLOCK_MONOTONIC)); }

void end_hurry() { stopwatch.end_hurry(); }

}  // namespace tandem::agent
