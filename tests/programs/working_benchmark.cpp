// A real Google Benchmark program whose cases do real work, given as arguments: NAME BEHAVIOUR STEPS,
// repeated. Each behaviour is something that users' programs do and that lockstep has to notice.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <map>
#include <thread>
#include <vector>

#include "script.hpp"

namespace {

using State = benchmark::State;

bool table_is_filled = false;

/// It stays in registers: a loop through memory can run at two very different speeds.
void work(std::int64_t steps) {
  for (std::uint64_t state = 1; steps > 0; --steps) {
    state = state * state + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

bool is_in_lockstep() { return ::sched_getscheduler(0) == SCHED_BATCH; }

/// Whether this is the fourth launch in lockstep, counted in the file that COUNTER names.
bool is_fourth_in_lockstep() {
  static const bool is_fourth = count_in(std::getenv("COUNTER")) == 4;
  return is_fourth;
}

/// Spins in each iteration, and then does something more.
template <class Action>
void spin_and(State& state, std::int64_t steps, Action action) {
  for ([[maybe_unused]] auto unused : state) {
    work(steps);
    action();
  }
}

void only_spin(State& state, std::int64_t steps) {
  spin_and(state, steps, [] {});
}

void spin_in_child(std::int64_t steps) {
  if (const pid_t child = ::fork(); child == 0) {
    work(steps);
    ::_exit(0);
  }
  ::wait(nullptr);
}

void wait_for_deadline() {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable().wait_for(lock, std::chrono::microseconds(300));
}

/// Whether the page that holds this function belongs to the process, and not to the file.
bool has_private_code() {
  std::ifstream map;
  map.rdbuf()->pubsetbuf(nullptr, 0);  // the kernel serves only whole entries
  map.open("/proc/self/pagemap", std::ios::binary);
  std::uint64_t entry = 0;
  map.seekg(static_cast<std::streamoff>(reinterpret_cast<std::uintptr_t>(&has_private_code) /
                                        ::getpagesize() * sizeof entry));
  constexpr int file_page_bit = 61;
  return map.read(reinterpret_cast<char*>(&entry), sizeof entry) && (entry >> file_page_bit & 1) == 0;
}

void read_cpu_clock() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
}

void spin_with_signals_blocked(State& state, std::int64_t steps) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, &before);
  only_spin(state, steps);
  ::sigprocmask(SIG_SETMASK, &before, nullptr);
}

/// Fails if another copy holds the file that LOCK names.
void spin_with_lock(State& state, std::int64_t steps) {
  const int file = ::open(std::getenv("LOCK"), O_CREAT | O_RDWR, 0600);
  if (::flock(file, LOCK_EX | LOCK_NB) != 0) {
    std::abort();
  }
  only_spin(state, steps);
  ::close(file);
}

/// Unlike a sleep, this wait goes on after a signal.
void block() {
  const int timer = ::timerfd_create(CLOCK_MONOTONIC, 0);
  const itimerspec millisecond{{}, {0, 1'000'000}};
  std::uint64_t rings = 0;
  if (::timerfd_settime(timer, 0, &millisecond, nullptr) != 0 || ::read(timer, &rings, sizeof rings) < 0) {
    std::abort();
  }
  ::close(timer);
}

using Behaviour = void (*)(State&, std::int64_t);

const std::map<std::string, Behaviour> behaviours{
    {"spin", only_spin},
    {"nap", [](State& s, std::int64_t n) { spin_and(s, n, [] { ::usleep(1000); }); }},
    // On a busy machine, a short sleep may be over before the thread that a signal woke gets a core.
    {"long-nap", [](State& s, std::int64_t n) { spin_and(s, n, [] { ::usleep(50000); }); }},
    {"back-off",
     [](State& s, std::int64_t n) {
       spin_and(s, n, [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
     }},
    {"deadline", [](State& s, std::int64_t n) { spin_and(s, n, wait_for_deadline); }},
    {"first-crash",
     [](State& s, std::int64_t n) {
       static const bool is_first = count_in(std::getenv("COUNTER")) == 1;
       is_first ? std::abort() : only_spin(s, n);
     }},
    {"rare",
     [](State& s, std::int64_t n) {
       static std::int64_t calls = 0;
       spin_and(s, n, [&] { work(++calls % 4000 == 0 ? 40000 * n : 0); });
     }},
    {"rare-nap",
     [](State& s, std::int64_t n) {
       static std::int64_t calls = 0;
       spin_and(s, n, [] { return ++calls % 4000 == 0 ? ::usleep(200000) : 0; });
     }},
    {"pause",
     [](State& s, std::int64_t n) {
       spin_and(s, n, [&] {
         s.PauseTiming();
         work(n);
         s.ResumeTiming();
       });
     }},
    {"clock", [](State& s, std::int64_t n) { spin_and(s, n, read_cpu_clock); }},
    {"thread", [](State& s, std::int64_t n) { spin_and(s, 0, [&] { std::thread(work, n).join(); }); }},
    {"fork", [](State& s, std::int64_t n) { spin_and(s, 0, [&] { spin_in_child(n); }); }},
    {"deaf", spin_with_signals_blocked},
    {"deaf-worker",
     [](State& s, std::int64_t n) {
       s.thread_index() == 0 ? only_spin(s, n) : spin_with_signals_blocked(s, n);
     }},
    {"in-turn",
     [](State& s, std::int64_t n) {
       only_spin(s, n);
       // A thread has its side's policy only if it was started after the side had joined the others.
       if (::sched_getscheduler(0) != ::sched_getscheduler(::getpid())) {
         std::abort();
       }
     }},
    {"block", [](State& s, std::int64_t n) { spin_and(s, n, block); }},
    {"lock", spin_with_lock},
    {"allergic",
     [](State& s, std::int64_t n) { spin_and(s, n, [] { is_in_lockstep() ? std::abort() : void(); }); }},
    {"crash",
     [](State& s, std::int64_t n) {
       spin_and(s, n, [] { is_in_lockstep() && is_fourth_in_lockstep() ? std::abort() : void(); });
     }},
    {"hang",
     [](State& s, std::int64_t n) {
       // The end of a slice would cut a thread's pause short, and the round would not count.
       spin_and(s, n, [&] {
         while (is_in_lockstep() && is_fourth_in_lockstep()) {
           s.threads() > 1 ? block() : void(::pause());
         }
       });
     }},
    {"slow",
     [](State& s, std::int64_t n) {
       ::usleep(1500000);
       spin_and(s, n, [] { ::usleep(2000); });
     }},
    {"preloaded",
     [](State& s, std::int64_t n) { std::getenv("PRELOADED") != nullptr ? only_spin(s, n) : std::abort(); }},
    {"own-code",
     [](State& s, std::int64_t n) {
       only_spin(s, n);
       s.counters["private"] = has_private_code() ? 1 : 0;
     }},
    {"fill", [](State& s, std::int64_t n) { spin_and(s, n, [] { table_is_filled = true; }); }},
    {"look-up", [](State& s, std::int64_t n) { only_spin(s, table_is_filled ? n : 100); }},
    {"need", [](State& s, std::int64_t n) { table_is_filled ? only_spin(s, n) : std::abort(); }},
};

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const std::vector<std::string> words(argv + 1, argv + argc);
  for (std::size_t i = 0; i + 2 < words.size(); i += 3) {
    auto* added =
        benchmark::RegisterBenchmark(words[i].c_str(), behaviours.at(words[i + 1]), std::stoll(words[i + 2]));
    if (words[i].starts_with("threaded")) {
      added->Threads(2);
    } else if (words[i].starts_with("crowded")) {
      added->Threads(std::min(4 * static_cast<int>(std::thread::hardware_concurrency()), 128));
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
