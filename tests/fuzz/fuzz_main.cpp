// libFuzzer's entry point. TANDEM_FUZZ_TARGET names the target; without it, targets and seeds are listed.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "targets.hpp"

namespace {

tandem::FuzzTarget chosen_target() {
  const char* name = std::getenv("TANDEM_FUZZ_TARGET");
  for (auto& target : tandem::fuzz_targets()) {
    if (name == nullptr) {
      fmt::print("{} {}\n", target.name, target.seeds);
    } else if (target.name == name) {
      return target;
    }
  }
  std::fflush(stdout);
  std::_Exit(name == nullptr ? 0 : 2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const tandem::FuzzTarget target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
