#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

struct PgoFlags {
  std::vector<std::string> compile;
  std::vector<std::string> link;
};

struct WeightedProfile {
  fs::path path;
  std::uint32_t weight = 1;
};

/// What only the profile itself can tell.
struct ProfileContents {
  /// Functions that the compiler will not mention, because they never ran. See `FunctionUse::key`.
  std::vector<std::string> never_ran;
  /// Compile flags without which this profile's functions would not be found.
  std::vector<std::string> flags;
  int functions_run = 0;
  bool counts_copies = false;  ///< Whether that counts an inline function once for each object that holds it.
};

/// How one family of compilers makes and reads profiles. A profile is a file or a folder. Errors name the
/// file and its fault, and the caller, who knows where the file came from, adds the cure.
class Toolchain {
 public:
  virtual ~Toolchain() = default;

  /// Programs that run during the build, such as code generators, may leave their profiles in `stray_dir`.
  virtual PgoFlags instrument_flags(const fs::path& stray_dir) const = 0;

  /// To be used with `compile_with_profile` as the compiler's launcher.
  virtual PgoFlags optimize_flags(bool hot_blocks) const = 0;

  /// Makes an instrumented program add its counts to what is in the folder.
  virtual Environment training_environment(const fs::path& folder) const = 0;

  virtual std::string profile_name(const std::string& variant) const = 0;

  /// Checks what one trainer, built in `tree`, left in `folder`, and makes a profile of it. Throws Error.
  virtual void collect(const fs::path& folder, const fs::path& tree, const fs::path& profile) const = 0;

  virtual void merge(std::span<const WeightedProfile> parts, const fs::path& profile) const = 0;

  /// Throws Error for a profile that is missing, empty, truncated, or from another compiler or version.
  virtual ProfileContents check(const fs::path& profile) const = 0;
};

/// `id` and `version` are CMake's. Throws UsageError for a compiler that is not supported, and for Clang
/// without the llvm-profdata of its version.
std::unique_ptr<Toolchain> make_toolchain(const fs::path& compiler, const std::string& id,
                                          const std::string& version);

std::unique_ptr<Toolchain> make_gcc_toolchain(const std::string& version);
std::unique_ptr<Toolchain> make_clang_toolchain(const fs::path& compiler, const std::string& version);

/// The file in a GCC profile for an object, or for its .gcda, given relative to the build tree.
std::string gcda_name(const fs::path& object);

/// The regular files at or under a path, sorted; with an extension, only those.
std::vector<fs::path> files_under(const fs::path& path, const std::string& extension = {});

}  // namespace tandem
