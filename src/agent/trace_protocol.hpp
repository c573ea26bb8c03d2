#pragma once

#include <array>
#include <atomic>
#include <cstdint>

/// All that the driver and the tracer share. The tracer is a small library that the loader runs beside a
/// benchmark, and that notes when the benchmark enters certain functions.
namespace tandem::trace {

/// Holds the path of the log, so that a process finds it whatever descriptors its parent has closed.
inline constexpr const char* log_variable = "TANDEM_TRACE";

/// A guarded program may open nothing for writing. The variable is then empty, and the log is open here.
inline constexpr int log_descriptor = 200;

inline constexpr int breakpoint_signal = 5;

inline constexpr std::size_t most_files = 256;
inline constexpr std::size_t most_traps = std::size_t{1} << 20;
inline constexpr std::size_t most_hits = std::size_t{1} << 22;

/// A program or library. Its traps are those from `first` to `end`.
struct File {
  std::array<char, 4096> path;
  std::uint32_t first;
  std::uint32_t end;
  std::atomic<bool> loaded;
};

/// A trap is set again each time that the report grows, and so is hit at most once for each size of it.
struct Hit {
  std::uint32_t trap;
  std::uint32_t reported;  ///< The bytes that the report had.
};

struct Log {
  std::array<char, 4096> report;         ///< The file to which the harness writes its results; may be empty.
  std::array<char, 4096> report_folder;  ///< It holds nothing else.
  std::atomic<bool> takes_output;        ///< The first process is to send its stdout and stderr there.
  std::atomic<bool> is_incomplete;       ///< A trap could not be set, or a hit may not have been noted.
  std::atomic<bool> makes_code;   ///< A process had code of its own making, after a case or at its end.
  std::atomic<bool> slows_calls;  ///< Before glibc 2.35, any auditor slows each call into a library.
  std::uint32_t file_count;
  std::atomic<std::uint32_t> hit_count;
  std::array<File, most_files> files;
  std::array<std::uint64_t, most_traps> traps;  ///< Their addresses in their files, in rising order.
  std::array<Hit, most_hits> hits;
};

}  // namespace tandem::trace
