#include "executor/local.hpp"

namespace tandem {

std::unique_ptr<Executor> make_executor(const Job& job) {
  if (!job.device.empty() || !job.emulator.empty()) {
    throw UsageError("this driver measures on its own machine only");
  }
  return std::make_unique<LocalExecutor>();
}

}  // namespace tandem
