#include "process/counters.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <system_error>

namespace tandem {
namespace {

/// The kernel stamps each event's times separately, so those of a hybrid CPU add up only roughly.
constexpr double unscaled_share = 0.999;

}  // namespace

std::string explain_counter_error(int error, bool hardware) {
  switch (error) {
    case EACCES:
      return std::string("the kernel refuses this counter; run `sysctl kernel.perf_event_paranoid=") +
             (hardware ? "2" : "1") + "` or grant CAP_PERFMON";
    case EPERM:
      return "perf_event_open is blocked; in a container, add the capability CAP_PERFMON";
    case ENOSYS:
      return "perf_event_open is missing or filtered out; use a kernel with CONFIG_PERF_EVENTS, outside the "
             "sandbox";
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
      return hardware ? "the processor exposes no such counter; in a virtual machine, enable its virtual PMU"
                      : "the kernel has no such counter";
    default:
      return "perf_event_open failed: " + std::generic_category().message(error);
  }
}

std::optional<CounterReading> combine_counts(std::string_view metric, std::span<const RawCount> counts) {
  double value = 0;
  double enabled = 0;
  double running = 0;
  for (const RawCount& count : counts) {
    value += static_cast<double>(count.value);
    running += static_cast<double>(count.running_ns);
    enabled = std::max(enabled, static_cast<double>(count.enabled_ns));
  }
  if (running == 0) {
    return std::nullopt;
  }
  const bool scaled = running < enabled * unscaled_share;
  return CounterReading{std::string(metric), scaled ? value * enabled / running : value, scaled};
}

std::vector<std::uint32_t> hybrid_core_types(const fs::path& devices) {
  std::vector<std::uint32_t> types;
  std::error_code ignored;
  for (const fs::directory_entry& device : fs::directory_iterator(devices, ignored)) {
    // Only the PMU of a core has a `cpus` file; the others have `cpumask` or neither.
    if (!fs::exists(device.path() / "cpus", ignored)) {
      continue;
    }
    const std::string text = read_bytes(device.path() / "type").value_or("");
    std::uint32_t type = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), type).ec == std::errc{}) {
      types.push_back(type);
    }
  }
  if (types.size() < 2) {
    return {};
  }
  std::ranges::sort(types);
  return types;
}

}  // namespace tandem
