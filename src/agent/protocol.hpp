#pragma once

#include <array>
#include <atomic>
#include <cstdint>

/// All that the driver and the agent share. The agent is a small library that is preloaded into a benchmark.
namespace tandem::agent {

/// The descriptors on which a program inherits the board and, if its harness writes one, its result file.
inline constexpr int board_descriptor = 198;
inline constexpr int result_descriptor = 199;
inline constexpr const char* result_path = "/dev/fd/199";

/// Holds the index of the program's seat. Seat 0 goes first.
inline constexpr const char* seat_variable = "TANDEM_SEAT";

inline constexpr int most_seats = 8;
inline constexpr int most_samples = 16384;

/// A span is a stretch of a program's run that the sides enter and leave together.
enum class Spans : std::int32_t {
  none,       ///< The program runs by itself, on the real clocks.
  cpu_clock,  ///< From one reading of the CPU clock to the next, which is what Google Benchmark times.
  reports,    ///< From a reading of the steady clock until the harness next writes out results.
};

/// What the driver asks for. Times are in nanoseconds.
struct Orders {
  std::int32_t seats = 1;
  Spans spans = Spans::none;
  std::int64_t slice = 0;  ///< How long a side keeps the core within a span; 0 for the whole span.
  /// A span is a sample if it lasts this long on every side. After a shorter one all sides are told the same
  /// time, so that their harnesses choose the same number of iterations for the next.
  std::int64_t least_sample = 0;
  std::int64_t patience = 0;  ///< How long to wait for a side that makes no progress.
  std::uint64_t heap_seed = 0;
  std::int32_t report_descriptor = 1;
  bool stops_wall_clock = false;  ///< The steady clock stands still while another side has the core.
  std::int32_t clock_rate = 1;    ///< It then also runs this many times too fast.
  bool has_threads = false;       ///< Any thread may read the clocks. Without slices they stay real.
  double crowding = 1;            ///< How many of those threads there are for each core, or 1 if fewer.
  /// If set, readings of the steady clock in a tight loop lie this far apart, which shortens the calibration
  /// with which Catch2 starts.
  std::int64_t hurry = 0;
};

/// A span that was told its own time.
struct Sample {
  std::int64_t length = 0;      ///< In CPU time, unless it waited.
  std::int64_t cpu_so_far = 0;  ///< Since the program's first span began, with all that lies between spans.
  std::int64_t resident_bytes = 0;
  std::uint32_t position = 0;  ///< The same on all sides, if they read their clocks equally often.
  bool waited = false;
};

/// One side's state.
struct Seat {
  std::atomic<std::int32_t> owner;  ///< The process that reads the clocks.
  /// Odd within a span and even between two. The side that is furthest behind has the core.
  std::atomic<std::uint32_t> position;
  std::atomic<bool> loaded;
  std::atomic<bool> gone;
  std::atomic<bool> waited;   ///< It slept or blocked within a span.
  std::atomic<bool> crowded;  ///< It forked, or another thread or process read a clock.
  std::atomic<bool> deaf;     ///< It blocked or took over the signal that ends a slice.
  /// It went through a span without the others. With Spans::cpu_clock it then exits, between two cases.
  std::atomic<bool> strayed;
  std::array<std::atomic<std::int64_t>, 2> length;  ///< Of the last two spans.
  std::atomic<std::int32_t> sample_count;
};

/// The memory that the driver and all sides map.
struct Board {
  std::atomic<std::uint8_t> ended;   ///< First, because it is set from outside when any side's process ends.
  std::atomic<bool> abandoned;       ///< From then on each side runs by itself.
  std::atomic<std::int32_t> turn;    ///< The seat that has the core.
  std::atomic<std::uint32_t> beats;  ///< Counts the times that the core changed hands.
  Orders orders;
  std::array<Seat, most_seats> seats;
  std::array<std::array<Sample, most_samples>, most_seats> samples;
};

}  // namespace tandem::agent
