#include "executor/emulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "executor/transport.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

bool is_script(const fs::path& program) {
  std::ifstream in(program, std::ios::binary);
  return in.get() == '#' && in.get() == '!';
}

}  // namespace

Side EmulatorExecutor::stage(const Side& side, std::span<const fs::path> /*data*/) {
  Side staged = side;
  if (!side.artifacts.empty() && !is_script(side.artifacts.front())) {
    if (!find_program(emulator_.front())) {
      throw DeviceError(
          fmt::format("cannot find the emulator {}; install it, or correct CMAKE_CROSSCOMPILING_EMULATOR",
                      emulator_.front()));
    }
    staged.launcher.insert(staged.launcher.end(), emulator_.begin(), emulator_.end());
  }
  for (const auto step : all_steps) {
    auto& words = staged.steps.*step;
    if (!words.empty() && std::ranges::count(side.artifacts, fs::path(words[0])) > 0 &&
        !is_script(words[0])) {
      words.insert(words.begin(), emulator_.begin(), emulator_.end());
    }
  }
  return staged;
}

Output EmulatorExecutor::run(const Launch& launch) {
  Output output = LocalExecutor::run(launch);
  // These are qemu's words, printed before the program has started.
  if (output.succeeded() || !output.tail.starts_with("qemu-")) {
    return output;
  }
  if (contains(output.tail, "Invalid ELF image")) {
    throw DeviceError(
        fmt::format("wrong architecture for the emulator{}; correct CMAKE_CROSSCOMPILING_EMULATOR",
                    as_aside(output.tail)));
  }
  if (contains(output.tail, "Could not open '")) {
    throw DeviceError(
        fmt::format("the emulator cannot find the target's loader{}; add -L <sysroot> to "
                    "CMAKE_CROSSCOMPILING_EMULATOR",
                    as_aside(output.tail)));
  }
  return output;
}

std::vector<std::string> EmulatorExecutor::notes() const {
  return {fmt::format(
      "ran under the emulator {}: emulated time is not the target's time, and memory and counters "
      "are the emulator's",
      fs::path(emulator_.front()).filename().generic_string())};
}

}  // namespace tandem
