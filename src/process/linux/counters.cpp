#include "process/counters.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace tandem {
namespace {

struct PerfEvent {
  std::string_view metric;
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  /// It happens in the kernel, so counting user space alone would give a false zero or too few.
  bool needs_kernel = false;

  bool hardware() const { return type != PERF_TYPE_SOFTWARE; }
};

constexpr std::uint64_t cache_reads(std::uint64_t cache, std::uint64_t result) {
  return cache | (std::uint64_t{PERF_COUNT_HW_CACHE_OP_READ} << 8) | (result << 16);
}

constexpr std::array<PerfEvent, 10> perf_events{{
    {"cpu-time", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, true},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, true},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"l1i-misses", PERF_TYPE_HW_CACHE, cache_reads(PERF_COUNT_HW_CACHE_L1I, PERF_COUNT_HW_CACHE_RESULT_MISS)},
    {"llc-loads", PERF_TYPE_HW_CACHE, cache_reads(PERF_COUNT_HW_CACHE_LL, PERF_COUNT_HW_CACHE_RESULT_ACCESS)},
    {"llc-misses", PERF_TYPE_HW_CACHE, cache_reads(PERF_COUNT_HW_CACHE_LL, PERF_COUNT_HW_CACHE_RESULT_MISS)},
}};

/// PERF_PMU_TYPE_SHIFT, which headers older than Linux 5.13 lack.
constexpr int core_type_shift = 32;

Descriptor open_perf_event(const PerfEvent& event, std::uint32_t core_type) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config | (std::uint64_t{core_type} << core_type_shift);
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = 1;
  attributes.inherit = 1;
  attributes.enable_on_exec = 1;
  attributes.exclude_kernel = event.needs_kernel ? 0 : 1;
  attributes.exclude_hv = 1;
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

struct OpenedEvent {
  std::vector<Descriptor> descriptors;
  int error = 0;
};

// Events are not joined into a kernel group: a group that does not fit beside the NMI watchdog never runs,
// while lone events take turns and say so. A kind of core that lacks the event likewise shows as scaling.
OpenedEvent open_on_every_core(const PerfEvent& event) {
  OpenedEvent opened;
  const auto add = [&](std::uint32_t core_type) {
    if (Descriptor descriptor = open_perf_event(event, core_type)) {
      opened.descriptors.push_back(std::move(descriptor));
    } else {
      opened.error = errno;
    }
  };
  if (event.hardware()) {
    static const std::vector<std::uint32_t> core_types = hybrid_core_types();
    std::ranges::for_each(core_types, add);
  }
  if (opened.descriptors.empty()) {
    add(0);
  }
  return opened;
}

}  // namespace

CounterSet::CounterSet(const std::vector<std::string>& metrics) {
  for (const PerfEvent& event : perf_events) {
    if (std::ranges::find(metrics, event.metric) != metrics.end()) {
      counters_.push_back({std::string(event.metric), open_on_every_core(event).descriptors});
    }
  }
}

std::vector<CounterReading> CounterSet::read() {
  std::vector<CounterReading> readings;
  for (const Counter& counter : counters_) {
    std::vector<RawCount> counts;
    for (const Descriptor& event : counter.events) {
      RawCount count;
      if (::read(event.get(), &count, sizeof count) == static_cast<ssize_t>(sizeof count)) {
        counts.push_back(count);
      }
    }
    if (auto reading = combine_counts(counter.metric, counts)) {
      readings.push_back(std::move(*reading));
    }
  }
  return readings;
}

std::vector<CounterSupport> probe_counters() {
  std::vector<CounterSupport> support;
  for (const PerfEvent& event : perf_events) {
    const OpenedEvent opened = open_on_every_core(event);
    const bool available = !opened.descriptors.empty();
    support.push_back({std::string(event.metric), event.hardware(), available,
                       available ? "" : explain_counter_error(opened.error, event.hardware())});
  }
  return support;
}

bool has_hardware_counters() {
  return !open_on_every_core(*std::ranges::find(perf_events, "instructions", &PerfEvent::metric))
              .descriptors.empty();
}

std::optional<CounterCode> counter_code(std::string_view metric) {
  const auto* event = std::ranges::find(perf_events, metric, &PerfEvent::metric);
  if (event == perf_events.end()) {
    return std::nullopt;
  }
  return CounterCode{event->type, event->config, event->needs_kernel};
}

}  // namespace tandem
