#include "executor/local.hpp"

#include "process/guard.hpp"
#include "process/run.hpp"
#include "process/system.hpp"

namespace tandem {

Output LocalExecutor::run(const Launch& launch) { return run_process(launch); }

bool LocalExecutor::can_guard() const { return guard_available(); }

std::vector<Output> LocalExecutor::run_together(std::span<const Launch> launches) {
  return run_processes_together(launches);
}

std::optional<int> LocalExecutor::quiet_core() {
  if (!can_share_core()) {
    return std::nullopt;
  }
  // The driver is often woken on the other core, and following it after every short run would cost more than
  // it saves.
  constexpr std::chrono::milliseconds least_stay{50};
  if (const auto now = std::chrono::steady_clock::now(); now - chosen_at_ > least_stay) {
    chosen_at_ = now;
    core_ = current_core();
  }
  return core_;
}

std::optional<fs::path> LocalExecutor::fetch(const fs::path& file) {
  return file_size(file) ? std::optional(file) : std::nullopt;
}

std::optional<std::uintmax_t> LocalExecutor::file_size(const fs::path& file) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  return error ? std::nullopt : std::optional(size);
}

void LocalExecutor::remove(const fs::path& file) {
  std::error_code ignored;
  fs::remove(file, ignored);
}

}  // namespace tandem
