#include "pgo/toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "pgo/dump.hpp"

namespace tandem {

std::unique_ptr<Toolchain> make_toolchain(const fs::path& compiler, const std::string& id,
                                          const std::string& version) {
  if (id == "GNU" && leading_number(version) >= 11) {
    return make_gcc_toolchain(version);
  }
  if (id == "Clang" || id == "AppleClang") {
    return make_clang_toolchain(compiler, version);
  }
  throw UsageError(
      fmt::format("PGO needs Clang, or GCC 11 or newer, and {} is {} {}; name one with CXX_COMPILER",
                  compiler.generic_string(), id, version));
}

std::vector<fs::path> files_under(const fs::path& path, const std::string& extension) {
  std::vector<fs::path> files;
  const auto take = [&](const fs::directory_entry& entry) {
    if ((extension.empty() || entry.path().extension() == extension) && entry.is_regular_file()) {
      files.push_back(entry.path());
    }
  };
  std::error_code unusable;
  if (fs::is_directory(path, unusable)) {
    std::ranges::for_each(fs::recursive_directory_iterator(path), take);
  } else if (fs::exists(path, unusable)) {
    take(fs::directory_entry(path));
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace tandem
