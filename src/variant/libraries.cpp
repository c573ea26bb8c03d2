#include "variant/libraries.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "binary/code.hpp"
#include "binary/executable.hpp"
#include "binary/needs.hpp"
#include "model/host.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

/// The folders that a program names, as ELF and Mach-O linkers write them by default, lose to the variable.
void put_own_folders_first(Side& side) {
  std::vector<std::string> folders;
  for (const auto& file : side.artifacts) {
    const auto folder = file.parent_path().generic_string();
    // The variable has no way to quote its separators.
    if (!library_stem(file).empty() &&
        folder.find_first_of({conventions().list_separator, ';'}) == std::string::npos &&
        std::ranges::count(folders, folder) == 0) {
      folders.push_back(folder);
    }
  }
  for (const auto& folder : folders) {
    put_first_on_library_path(folder, side.command.environment);
  }
}

/// Windows looks beside the program, and then in the working directory, before it looks on PATH.
std::vector<fs::path> dlls_found_first(const Side& side) {
  std::vector<fs::path> files;
  for (const fs::path& own : side.artifacts) {
    for (const fs::path& folder : {side.artifacts.front().parent_path(), side.command.directory}) {
      if (!library_stem(own).empty() && fs::exists(folder / own.filename())) {
        // Projects copy their DLLs beside the program.
        files.push_back(same_code(own, folder / own.filename()) ? own : folder / own.filename());
        break;
      }
    }
  }
  return files;
}

/// Empty for a script, a static program or another machine's, and where there is no ldd.
std::vector<fs::path> loaded_libraries(const Side& side) {
  const auto program = side.artifacts.empty() ? std::nullopt : read_executable(side.artifacts.front());
  if (program && program->format != Executable::Format::elf) {
    // On macOS the variable wins even over a full path.
    auto files = program->format == Executable::Format::pe ? dlls_found_first(side) : std::vector<fs::path>();
    for (const fs::path& library : own_libraries(side.artifacts.front())) {
      if (std::ranges::count(side.artifacts, library_stem(library), library_stem) == 0) {
        files.push_back(fs::weakly_canonical(library));
      }
    }
    return files;
  }
  if (!program || !find_program("ldd")) {
    return {};
  }
  Command command{{"ldd", side.artifacts.front().generic_string()}};
  if (const auto path = side.command.environment.find(conventions().library_path);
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

void put_first_on_library_path(const fs::path& folder, Environment& environment) {
  const std::string& variable = conventions().library_path;
  const auto declared = environment.find(variable);
  const auto path =
      (declared == environment.end() ? environment_variable(variable.c_str()) : declared->second)
          .value_or("");
  environment[variable] = folder.generic_string() + (path.empty() ? "" : conventions().list_separator + path);
}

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
      throw Error(fmt::format("{} would load {} instead of its own {}; {}", side.info.name,
                              loaded.generic_string(), own->generic_string(),
                              lower_case(loaded.extension().generic_string()) == ".dll"
                                  ? "copy each DLL beside the program when it is built"
                                  : "link it with -Wl,--enable-new-dtags, or build it where it is used"));
    }
    if (is_inside(loaded, fs::weakly_canonical(build.build_dir)) ||
        is_inside(loaded, fs::weakly_canonical(build.source_root))) {
      side.artifacts.push_back(loaded);
    }
  }
}

}  // namespace tandem
