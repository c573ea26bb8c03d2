#pragma once

#include <span>
#include <string>
#include <vector>

#include "executor/session.hpp"
#include "model/job.hpp"

namespace tandem {

inline constexpr std::size_t max_data_entries = 20000;

/// A side as a device will see it, and what it takes to make that true.
struct Staging {
  Side side;
  std::vector<StoredFile> files;
  std::string program_folder;         ///< Its name in the store; empty if the side has no artifacts.
  std::vector<std::string> commands;  ///< They put the files in their places, and are safe to repeat.
  /// Why the device may be unable to start the program; empty if nothing is known against it.
  std::string misfit;
};

/// A side's program and libraries go into one folder of their own, which is first on LD_LIBRARY_PATH and
/// whose name evens out the length of the program's path. The working directory and the data are mirrored in
/// the scratch folder under their full paths, so that relative paths hold. A word or variable that is the
/// absolute path of a staged file, alone or after "=", is pointed at the copy; nothing else is touched.
/// Throws UsageError for data that is missing or has more than `max_data_entries` entries.
Staging plan_staging(const Side& side, std::span<const fs::path> data, DeviceSession& session);

/// Sends what the device lacks and puts it in place.
void deliver(const Staging& staging, DeviceSession& session);

}  // namespace tandem
