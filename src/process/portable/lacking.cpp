// How the systems other than Linux answer for what only Linux has.
#include "model/error.hpp"
#include "model/metrics.hpp"
#include "process/backend.hpp"
#include "process/channel.hpp"
#include "process/counters.hpp"
#include "process/file_watch.hpp"
#include "process/guard.hpp"
#include "process/shared_memory.hpp"
#include "process/system.hpp"

namespace tandem {

bool guard_available() { return false; }

/// Tandem's CMake modules set this variable inside ctest.
bool is_started_by_ctest() { return environment_variable("TANDEM_CTEST_RUN").has_value(); }

std::vector<backend::LockHolder> backend::holders_of(const Descriptor& /*file*/) { return {}; }

int current_core() { return 0; }

std::optional<std::int64_t> available_memory_bytes() { return std::nullopt; }

CounterSet::CounterSet(const std::vector<std::string>& /*metrics*/) {}

std::vector<CounterReading> CounterSet::read() { return {}; }

std::vector<CounterSupport> probe_counters() {
  const char* reason = "counters need Linux";
  std::vector<CounterSupport> all{{.metric = "cpu-migrations", .reason = reason}};
  for (const MetricFamily family : {MetricFamily::core_counter, MetricFamily::cache_counter}) {
    for (std::string& metric : metric_names(family)) {
      all.push_back({.metric = std::move(metric), .hardware = true, .reason = reason});
    }
  }
  return all;
}

bool has_hardware_counters() { return false; }

std::optional<CounterCode> counter_code(std::string_view /*metric*/) { return std::nullopt; }

FileWatch::FileWatch(std::span<const fs::path> /*folders*/) : complete_(false) {}

FileWatch::Seen FileWatch::take() { return {.complete = complete_}; }

SharedMemory::SharedMemory(const char* /*name*/, std::size_t /*size*/) {
  throw Error("lockstep needs Linux");
}

SharedMemory::~SharedMemory() = default;

fs::path SharedMemory::path() const { return {}; }

Channel::Channel(const Command& /*command*/) { throw Error("devices can only be reached from Linux"); }

Channel::State Channel::exchange(std::string_view& /*outgoing*/, std::string& /*incoming*/,
                                 Seconds /*patience*/) {
  return State::closed;
}

void Channel::close(Seconds /*grace*/) noexcept { child_ = -1; }

}  // namespace tandem
