#include "process/system.hpp"

#include <sched.h>

#include <fstream>

#include "model/host.hpp"
#include "process/unix/kernel.hpp"

namespace tandem {
namespace {

/// The value of the first "key: value" line of a file under /proc.
std::optional<std::string> proc_field(const char* file, std::string_view key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    const auto value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != std::string::npos) {
      return line.substr(value);
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> memory_field(std::string_view key) {
  const auto kilobytes = proc_field("/proc/meminfo", key);
  return kilobytes ? std::optional<std::int64_t>(std::stoll(*kilobytes) * 1024) : std::nullopt;
}

}  // namespace

const Abilities& abilities() {
  static constexpr Abilities all{.cpu_time = true,
                                 .peak_memory = true,
                                 .pinning = true,
                                 .tells_waiting = true,
                                 .ends_trees = true,
                                 .links = true,
                                 .watches_files = true,
                                 .elf_tools = true,
                                 .devices = true};
  return all;
}

const Conventions& conventions() {
  static const Conventions usual;
  return usual;
}

void set_up_process(const char* /*own_name*/) {}

fs::path driver_path() { return fs::read_symlink("/proc/self/exe"); }

std::vector<int> allowed_cores() {
  cpu_set_t set;
  CPU_ZERO(&set);
  ::sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) {
      cores.push_back(core);
    }
  }
  return cores;
}

bool kernel::run_only_on(const std::vector<int>& cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) {
    CPU_SET(core, &set);
  }
  return ::sched_setaffinity(0, sizeof set, &set) == 0;
}

int current_core() { return ::sched_getcpu(); }

std::optional<std::int64_t> available_memory_bytes() {
  auto available = memory_field("MemAvailable");
  // A container's limit is usually far below the host's free memory.
  std::int64_t limit = 0;
  if (available && std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    available = std::min(*available, limit);
  }
  return available;
}

std::optional<std::string> kernel::processor_name() { return proc_field("/proc/cpuinfo", "model name"); }

}  // namespace tandem
