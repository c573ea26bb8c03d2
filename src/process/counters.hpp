#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/command.hpp"
#include "process/files.hpp"

namespace tandem {

/// Counts, through perf_event_open, the next program that the calling thread starts, with its descendants.
/// Make one just before each spawn and outside the timed interval, since opening can take milliseconds.
/// Any other child started while it exists is counted too. Hardware events count user space only.
class CounterSet {
 public:
  /// Leaves out what this machine cannot count. With no metrics it makes no system call.
  explicit CounterSet(const std::vector<std::string>& metrics);

  /// Call it once the child is reaped. A counter that never ran is absent. "cpu-time" is in nanoseconds.
  std::vector<CounterReading> read();

 private:
  struct Counter {
    std::string metric;
    std::vector<Descriptor> events;  ///< One for each kind of core.
  };

  std::vector<Counter> counters_;
};

struct CounterSupport {
  std::string metric;
  bool hardware = false;
  bool available = false;
  std::string reason;  ///< If unavailable: the cause, then what to enable.
};

/// Tries to open every counter that CounterSet knows.
std::vector<CounterSupport> probe_counters();

/// Whether the processor counts instructions for this user. Where it does not, asking takes microseconds.
bool has_hardware_counters();

/// What to ask perf_event_open for.
struct CounterCode {
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  bool needs_kernel = false;  ///< Counting user space alone would give a false zero.
};

/// Absent for a metric that is not a counter.
std::optional<CounterCode> counter_code(std::string_view metric);

/// Why perf_event_open failed with this errno, and what to do about it.
std::string explain_counter_error(int error, bool hardware);

/// One event as the kernel reports it.
struct RawCount {
  std::uint64_t value = 0;
  std::uint64_t enabled_ns = 0;
  std::uint64_t running_ns = 0;
};

/// Joins one event's counts from each kind of core. Where they ran for less time than the program did, the
/// sum is extrapolated and marked as scaled. Absent if none ran.
std::optional<CounterReading> combine_counts(std::string_view metric, std::span<const RawCount> counts);

/// The perf type of each kind of core on a hybrid CPU, from sysfs. Empty where all cores are alike.
std::vector<std::uint32_t> hybrid_core_types(const fs::path& devices = "/sys/bus/event_source/devices");

}  // namespace tandem
