#include "variant/libraries.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "process/run.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

/// "libz" for libz.so.1.2; empty for anything but a shared library.
std::string library_stem(const fs::path& file) {
  const auto name = file.filename().string() + ".";
  const auto end = name.find(".so.");
  return end == std::string::npos ? "" : name.substr(0, end);
}

/// DT_RUNPATH, which is what linkers write by default, loses to the variable.
void put_own_folders_first(Side& side) {
  std::vector<std::string> folders;
  for (const auto& file : side.artifacts) {
    const auto folder = file.parent_path().string();
    // The variable has no way to quote its separators.
    if (!library_stem(file).empty() && folder.find_first_of(":;") == std::string::npos &&
        std::ranges::count(folders, folder) == 0) {
      folders.push_back(folder);
    }
  }
  if (folders.empty()) {
    return;
  }
  auto& environment = side.command.environment;
  const auto declared = environment.find("LD_LIBRARY_PATH");
  auto path = (declared == environment.end() ? environment_variable("LD_LIBRARY_PATH") : declared->second)
                  .value_or("");
  for (const auto& folder : folders) {
    path.insert(0, path.empty() ? folder : folder + ":");
  }
  environment["LD_LIBRARY_PATH"] = path;
}

/// Empty for a script, a static program or another machine's, and where there is no ldd.
std::vector<fs::path> loaded_libraries(const Side& side) {
  if (side.artifacts.empty() || !find_program("ldd")) {
    return {};
  }
  Command command{{"ldd", side.artifacts.front().string()}};
  if (const auto path = side.command.environment.find("LD_LIBRARY_PATH");
      path != side.command.environment.end()) {
    command.environment.insert(*path);
  }
  const auto listing = run_tool(command, Seconds(60)).out;
  std::vector<fs::path> files;
  for (const auto line : split_fields(listing, '\n')) {
    if (const auto found = text_after(line, " => "); found && found->starts_with('/')) {
      files.push_back(fs::weakly_canonical(found->substr(0, found->rfind(" (0x"))));
    }
  }
  return files;
}

}  // namespace

void bind_libraries(const Build& build, Side& side) {
  put_own_folders_first(side);
  const auto declared = side.artifacts;
  for (const auto& loaded : loaded_libraries(side)) {
    const auto is_loaded = [&](const fs::path& file) { return fs::equivalent(file, loaded); };
    if (std::ranges::any_of(declared, is_loaded)) {
      continue;
    }
    const auto own = std::ranges::find(declared, library_stem(loaded), library_stem);
    if (own != declared.end() && !library_stem(loaded).empty()) {
      throw Error(
          fmt::format("{} would load {} instead of its own {}; link it with -Wl,--enable-new-dtags, or "
                      "build it where it is used",
                      side.info.name, loaded.string(), own->string()));
    }
    if (is_inside(loaded, fs::weakly_canonical(build.build_dir)) ||
        is_inside(loaded, fs::weakly_canonical(build.source_root))) {
      side.artifacts.push_back(loaded);
    }
  }
}

}  // namespace tandem
