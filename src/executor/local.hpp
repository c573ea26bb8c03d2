#pragma once

#include "executor/executor.hpp"
#include "model/host.hpp"
#include "process/files.hpp"

namespace tandem {

/// Runs programs where they are, on the driver's own machine.
class LocalExecutor : public Executor {
 public:
  Side stage(const Side& side, std::span<const fs::path> /*data*/) override { return side; }
  fs::path scratch() override { return scratch_.path(); }
  Output run(const Launch& launch) override;
  bool can_share_core() const override { return abilities().pinning && abilities().tells_waiting; }
  bool can_guard() const override;
  bool is_native() const override { return true; }
  std::vector<Output> run_together(std::span<const Launch> launches) override;
  std::optional<int> quiet_core() override;
  std::optional<fs::path> fetch(const fs::path& file) override;
  std::optional<std::uintmax_t> file_size(const fs::path& file) override;
  void remove(const fs::path& file) override;

 private:
  TemporaryDirectory scratch_;
  int core_ = 0;
  std::chrono::steady_clock::time_point chosen_at_;
};

}  // namespace tandem
