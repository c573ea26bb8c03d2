// The folder calls of an executor whose target sees the driver's own files.

#include <fmt/core.h>

#include "executor/executor.hpp"

namespace tandem {

void Executor::fetch_folder(const fs::path& folder, const fs::path& destination) {
  try {
    fs::create_directories(destination);
    if (!fs::exists(folder) || fs::equivalent(folder, destination)) {
      return;
    }
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      const fs::path copy = destination / entry.path().lexically_relative(folder);
      if (entry.is_symlink() || entry.is_other() || fs::is_symlink(copy)) {
        throw Error(
            fmt::format("cannot copy {} to {}: only plain files and folders are copied; remove the link",
                        entry.path().generic_string(), copy.generic_string()));
      }
      if (entry.is_directory()) {
        fs::create_directory(copy);
      } else {
        fs::copy_file(entry, copy, fs::copy_options::overwrite_existing);
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot copy {} to {}: {}; check permissions and free space",
                            folder.generic_string(), destination.generic_string(), error.code().message()));
  }
}

void Executor::remove_folder(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (error) {
    throw Error(fmt::format("cannot remove {}: {}", folder.generic_string(), error.message()));
  }
}

}  // namespace tandem
