#include "process/cores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "process/files.hpp"

namespace tandem {

std::vector<int> separate_cores(const std::vector<int>& allowed, const fs::path& root) {
  std::vector<int> cores;
  std::set<std::string> taken;
  for (const int core : allowed) {
    const auto siblings =
        read_bytes(root / fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", core));
    if (!siblings || taken.insert(*siblings).second) {
      cores.push_back(core);
    }
  }
  std::size_t quota = 0;
  std::size_t period = 0;
  if (std::ifstream(root / "sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores.resize(std::min(cores.size(), std::max<std::size_t>(quota / period, 1)));
  }
  return cores;
}

std::optional<std::int64_t> shared_cache_bytes(const fs::path& root) {
  std::optional<std::int64_t> largest;
  std::int64_t kilobytes = 0;
  for (int index = 0;
       std::ifstream(root / fmt::format("sys/devices/system/cpu/cpu0/cache/index{}/size", index)) >>
       kilobytes;
       ++index) {
    largest = std::max(largest.value_or(0), kilobytes * 1024);
  }
  return largest;
}

}  // namespace tandem
