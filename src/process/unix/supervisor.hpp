#pragma once

#include <set>
#include <span>
#include <vector>

#include "process/files.hpp"
#include "process/spawner.hpp"

namespace tandem {

/// The spawner's work: starts programs, watches them to their end and accounts for them.
class Supervisor {
 public:
  /// Blocks this process's signals. Activity on `control` cancels a run.
  explicit Supervisor(int control);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  /// Returns nothing if it was cancelled. Throws Error.
  std::vector<Output> run(std::span<const Launch> launches, Purpose purpose);

 private:
  void choose_own_core(std::span<const Launch> launches);

  int control_;
  Descriptor child_signals_;
  Descriptor null_;
  std::set<int> servers_;
  std::vector<int> all_cores_;
  std::optional<int> own_core_;
  Seconds last_wall_ = Seconds::max();
};

}  // namespace tandem
