#include "variant/manifests.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "process/files.hpp"
#include "text/regex.hpp"
#include "variant/paths.hpp"
#include "variant/settings.hpp"

namespace tandem {
namespace {

bool installs_its_own(const Build& build, const std::string& manifest) {
  auto cache = read_cmake_cache(build.build_dir);
  if (manifest.starts_with("vcpkg")) {
    return is_inside(cache["VCPKG_INSTALLED_DIR"].value, build.build_dir);
  }
  return manifest.starts_with("conan") && (cache.contains("CONAN_COMMAND") || cache.contains("CONAN_CMD"));
}

bool is_conan_profile(const Build& build, const fs::path& file) {
  static const Regex section(R"((?m)^\[(settings|options|conf|buildenv|tool_requires)\]\s*$)");
  constexpr std::uintmax_t largest_profile = 65536;
  std::error_code missing;
  return (fs::exists(build.source_dir / "conanfile.txt") || fs::exists(build.source_dir / "conanfile.py")) &&
         fs::file_size(build.user_root / file, missing) <= largest_profile && file.extension() != ".md" &&
         section.search(read_bytes(build.user_root / file).value_or(""));
}

}  // namespace

bool is_manifest(const fs::path& file) {
  static const Regex manifest(
      R"(^(conanfile\.(txt|py)|conan\.lock|conandata\.yml|vcpkg(-configuration)?\.json|spack\.(yaml|lock)|pixi\.(toml|lock)|environment\.ya?ml|flake\.lock)$)");
  return manifest.search(file.filename().generic_string());
}

void report_manifests(Build& build) {
  for (const fs::path file : build.changed) {
    const bool is_profile = is_conan_profile(build, file);
    const auto name = is_profile ? "conan" : file.filename().generic_string();
    const bool applies = is_inside(build.source_dir, (build.source_root / file).parent_path());
    if ((is_profile || (applies && is_manifest(file))) && !installs_its_own(build, name)) {
      build.uncompared.push_back(
          fmt::format("{} has changed, but {} is built with the dependencies that are installed now; to "
                      "compare them, build it yourself and name it with BUILD_DIR",
                      file.generic_string(), build.recipe.name));
    }
  }
}

}  // namespace tandem
