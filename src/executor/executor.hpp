#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/job.hpp"

namespace tandem {

/// Knows where programs run, and never what they are. Paths that it takes and returns are the target's,
/// except for `Launch::log` and where a parameter says otherwise. Faults of the way there throw DeviceError.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Makes the side's artifacts and the data files available, and returns the side as the target sees it.
  virtual Side stage(const Side& side, std::span<const fs::path> data) = 0;

  /// A private folder, removed with the executor.
  virtual fs::path scratch() = 0;

  /// Runs to the end and leaves no descendant behind. Time is taken on the target. Throws Interrupted.
  virtual Output run(const Launch& launch) = 0;

  /// Whether `run_together` works, and whether it honours `Launch::guarded`.
  virtual bool can_share_core() const { return false; }
  virtual bool can_guard() const { return false; }

  /// Whether programs run directly on the driver's machine, so that the driver may start them itself, share
  /// memory with them and preload a library into them.
  virtual bool is_native() const { return false; }

  /// Starts all at once, in order. If one trips its guard, all end with Ending::guard.
  virtual std::vector<Output> run_together(std::span<const Launch> /*launches*/) {
    throw Error("this device cannot run two programs on one core; use --schedule turns");
  }

  /// A core to pin the next round to, where the executor can choose one.
  virtual std::optional<int> quiet_core() { return std::nullopt; }

  /// A file on the driver's machine with the content of the target's file, valid until the next run.
  /// Absent if the target has no such file.
  virtual std::optional<fs::path> fetch(const fs::path& file) = 0;

  virtual std::optional<std::uintmax_t> file_size(const fs::path& file) = 0;

  /// Does nothing if there is no such file.
  virtual void remove(const fs::path& file) = 0;

  /// Copies the files under a target folder into `destination`, a folder on the driver's machine that is
  /// created if need be. From a device they come as one archive, and no entry is written outside
  /// `destination`. A missing folder copies nothing. Throws DeviceError if files may have been lost since the
  /// executor was made, and Error for an entry that is not a plain file or folder.
  virtual void fetch_folder(const fs::path& folder, const fs::path& destination);

  /// Removes a target folder with everything in it. Does nothing if there is none.
  virtual void remove_folder(const fs::path& folder);

  /// What a reader of the results should know about this place, such as that its time is emulated.
  virtual std::vector<std::string> notes() const { return {}; }
};

/// The executor for the job's device or emulator, or for this machine. Throws UsageError for a bad URL.
std::unique_ptr<Executor> make_executor(const Job& job);

}  // namespace tandem
