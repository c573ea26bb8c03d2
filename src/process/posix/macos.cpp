#include <libproc.h>
#include <mach-o/dyld.h>
#include <sys/sysctl.h>

#include <algorithm>
#include <array>
#include <climits>

#include "model/host.hpp"
#include "process/posix/flavour.hpp"
#include "process/unix/kernel.hpp"

namespace tandem {

const Conventions& conventions() {
  static const Conventions own{.library_path = "DYLD_LIBRARY_PATH"};
  return own;
}

kernel::Traits kernel::traits() { return {.rss_unit = 1}; }

std::optional<std::string> kernel::processor_name() {
  std::array<char, 256> name{};
  std::size_t size = name.size() - 1;
  return ::sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0) == 0
             ? std::optional<std::string>(name.data())
             : std::nullopt;
}

fs::path flavour::own_executable(const std::string& own_name) {
  std::array<char, PATH_MAX> path{};
  auto size = static_cast<std::uint32_t>(path.size());
  return ::_NSGetExecutablePath(path.data(), &size) == 0 ? path.data() : own_name;
}

std::vector<int> flavour::children_of(int process) {
  constexpr std::size_t most_children = 4096;
  std::vector<int> children(most_children);
  ::proc_listchildpids(process, children.data(), static_cast<int>(children.size() * sizeof(int)));
  std::erase(children, 0);
  return children;
}

}  // namespace tandem
