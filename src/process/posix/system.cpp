#include "process/system.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <numeric>
#include <thread>

#include "model/host.hpp"
#include "process/posix/flavour.hpp"
#include "process/signals.hpp"

namespace tandem {
namespace {

fs::path& own_file() {
  static fs::path file;
  return file;
}

}  // namespace

const Abilities& abilities() {
  static constexpr Abilities some{.cpu_time = true, .peak_memory = true, .links = true};
  return some;
}

void set_up_process(const char* own_name) { own_file() = fs::absolute(flavour::own_executable(own_name)); }

fs::path driver_path() { return fs::weakly_canonical(own_file()); }

std::vector<int> allowed_cores() {
  std::vector<int> cores(std::max(std::thread::hardware_concurrency(), 1U));
  std::iota(cores.begin(), cores.end(), 0);
  return cores;
}

void end_with_parent() {
  std::thread([parent = ::getppid()] {
    while (::getppid() == parent) {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
    ::kill(::getpid(), SIGTERM);
  }).detach();
}

}  // namespace tandem
