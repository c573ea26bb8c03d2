#include "executor/emulator.hpp"
#include "executor/local.hpp"
#include "executor/remote.hpp"
#include "model/host.hpp"

namespace tandem {

std::unique_ptr<Executor> make_executor(const Job& job) {
  if (!job.device.empty() && !abilities().devices) {
    throw UsageError("devices can only be reached from Linux; leave out DEVICE (--device) on this system");
  }
  if (!job.device.empty()) {
    return std::make_unique<RemoteExecutor>(job);
  }
  if (!job.emulator.empty()) {
    return std::make_unique<EmulatorExecutor>(job.emulator);
  }
  return std::make_unique<LocalExecutor>();
}

}  // namespace tandem
