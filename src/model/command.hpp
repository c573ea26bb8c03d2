#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tandem {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

/// Changes to the inherited environment; an empty optional removes the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

/// A program to start without a shell. A first word with no slash is looked up on PATH.
struct Command {
  std::vector<std::string> argv;
  Environment environment;
  fs::path directory;  ///< Empty means the driver's own.
};

/// Untimed commands around a program, as words. They run in its folder and its environment. Each may be
/// empty.
struct Steps {
  std::vector<std::string> setup;    ///< Once, before its first launch.
  std::vector<std::string> prepare;  ///< Before each launch.
  std::vector<std::string> cleanup;  ///< After each launch, however that ended.

  bool surround_launches() const { return !prepare.empty() || !cleanup.empty(); }
  bool operator==(const Steps&) const = default;
};

inline constexpr std::array all_steps{&Steps::setup, &Steps::prepare, &Steps::cleanup};

/// A command and how to run it once.
struct Launch {
  Command command;
  fs::path input;                  ///< A file on the target. Without it, standard input is empty.
  std::vector<int> good_statuses;  ///< Those that mean success. Empty means 0.
  std::optional<Seconds> timeout;
  std::optional<Seconds> longest_silence;  ///< Ends the program if it prints nothing for this long.
  std::optional<int> core;
  /// A file on the driver's machine that receives all of stdout and stderr. Without it only a tail is kept.
  fs::path log;
  fs::path error_log;                 ///< If set, stderr goes here instead of into `log`.
  std::vector<std::string> counters;  ///< Metrics to count through perf_event_open.
  /// Starts the program in a slower way, which keeps its starter's memory out of its peak.
  bool exact_memory = false;
  bool is_sample = false;  ///< Its wall time is what is compared, so it needs a fine clock.
  /// Ends the program at its first attempt to write a file, open a socket or start a thread or process.
  bool guarded = false;
  bool allows_threads = false;  ///< In spite of the guard.
  /// Among launches that run together: if it ends early, restart it unmeasured until the last has ended.
  bool filler = false;
  /// Files that the program finds open for reading and writing, from `first_inherited_descriptor` up. When it
  /// ends, the first byte of the first is set to 1, for those that wait for it.
  std::vector<fs::path> inherited;
};

inline constexpr int first_inherited_descriptor = 198;

struct CounterReading {
  std::string metric;
  double value = 0;
  bool scaled = false;  ///< The kernel multiplexed the counter, so the value is an extrapolation.
};

/// What a run cost, its waited-for children included. What a machine cannot tell is absent, never zero.
struct Usage {
  Seconds wall{};
  std::optional<Seconds> cpu;
  std::optional<Seconds> main_thread_cpu;
  std::optional<Seconds> run_queue;  ///< How long the main thread was runnable without a core.
  std::optional<std::int64_t> max_rss_bytes;
  std::optional<std::int64_t> page_faults;
  std::optional<std::int64_t> voluntary_switches;
  std::optional<std::int64_t> involuntary_switches;
  std::vector<CounterReading> counters;
};

enum class Ending {
  exited,       ///< `code` is the exit status.
  signalled,    ///< `code` is the signal.
  timed_out,    ///< Killed, with all its descendants.
  not_started,  ///< `code` is the errno.
  guard,        ///< A guarded launch tried something that two copies could collide on.
  flooded,      ///< Killed for writing more to its log than `max_log_bytes`.
  silent,       ///< Killed for `Launch::longest_silence`.
};

inline constexpr std::int64_t max_log_bytes = std::int64_t{1} << 30;

struct Output {
  Ending ending = Ending::exited;
  int code = 0;
  std::string tail;  ///< The last few kilobytes of stdout and stderr, as raw bytes.
  Usage usage;
  int good_code = 0;

  bool succeeded() const { return ending == Ending::exited && code == good_code; }

  /// Has `succeeded` go by the launch's statuses.
  void judge_by(const Launch& launch) {
    const auto& good = launch.good_statuses;
    good_code = good.empty() ? 0 : std::ranges::count(good, code) > 0 ? code : good.front();
  }
};

}  // namespace tandem
