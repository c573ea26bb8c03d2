#pragma once

#include "executor/local.hpp"

namespace tandem {

/// Runs the project's programs on this machine through an emulator, such as qemu-user. As in CMake, a script
/// or a program that the project did not build runs as it is.
class EmulatorExecutor : public LocalExecutor {
 public:
  explicit EmulatorExecutor(std::vector<std::string> emulator) : emulator_(std::move(emulator)) {}

  Side stage(const Side& side, std::span<const fs::path> data) override;
  Output run(const Launch& launch) override;

  /// An emulator starts threads of its own, which a guard would hold against the program.
  bool can_guard() const override { return false; }
  bool is_native() const override { return false; }

  std::vector<std::string> notes() const override;

 private:
  std::vector<std::string> emulator_;
};

}  // namespace tandem
