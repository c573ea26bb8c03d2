#include "model/host.hpp"
#include "process/posix/flavour.hpp"
#include "process/system.hpp"
#include "process/unix/kernel.hpp"

namespace tandem {

const Conventions& conventions() {
  static const Conventions usual;
  return usual;
}

kernel::Traits kernel::traits() { return {}; }

std::optional<std::string> kernel::processor_name() { return std::nullopt; }

fs::path flavour::own_executable(const std::string& own_name) {
  return find_program(own_name).value_or(own_name);
}

std::vector<int> flavour::children_of(int /*process*/) { return {}; }

}  // namespace tandem
