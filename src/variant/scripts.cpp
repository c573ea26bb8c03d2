#include "variant/scripts.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "process/files.hpp"
#include "text/strings.hpp"
#include "variant/cmake_code.hpp"
#include "variant/git.hpp"

namespace tandem {
namespace {

/// The names of the file and of the untracked folders around it.
void add_untracked_names(const Build& build, fs::path path, std::set<fs::path>& paths) {
  for (path = path.lexically_relative(build.user_root);
       paths.insert(path).second && path.has_parent_path();) {
    path = path.parent_path();
    if (Git(build.user_root).ask({"ls-files", "--error-unmatch", "--", path.generic_string()})) {
      return;
    }
  }
}

/// The script itself, or a file that it names. Empty if none of those has changed.
std::string changed_input_of(const Build& build, const std::string& script) {
  const std::string text = read_bytes(build.user_root / script).value_or("");
  const auto found = std::ranges::find_if(build.changed, [&](const fs::path& file) {
    return file == script || (!is_cmake_code(file) && names_file(text, file.filename().generic_string()));
  });
  return found == build.changed.end() ? "" : *found;
}

}  // namespace

std::vector<std::string> scripts_naming(const Build& build, const std::string& name) {
  const std::string found = Git(build.user_root)
                                .ask({"grep", "-lzwF", "-e", name, "--", "*.sh", "*.py", "*.pl", "*.cmake",
                                      "*.bash", "*.lua", "*.rb", "*Makefile", "*justfile"})
                                .value_or("");
  std::vector<std::string> scripts;
  for (const auto script : split_fields(found, '\0')) {
    if (!script.empty()) {
      scripts.emplace_back(script);
    }
  }
  return scripts;
}

void report_generated(const Build& build, const std::set<fs::path>& taken,
                      std::vector<std::string>& uncompared) {
  // Each costs a search, and a data set has many files that one script makes.
  constexpr std::size_t most_searches = 32;
  std::set<fs::path> paths;
  for (auto path = taken.begin();
       path != taken.end() && paths.size() < most_searches && !build.changed.empty(); ++path) {
    add_untracked_names(build, *path, paths);
  }
  for (const fs::path& path : paths) {
    for (const std::string& script : scripts_naming(build, path.filename().generic_string())) {
      if (const auto input = is_cmake_code(script) ? "" : changed_input_of(build, script); !input.empty()) {
        uncompared.push_back(
            fmt::format("{} uses your {}, which {} may make from {}, and that has changed; have the CMake "
                        "build run the script",
                        build.recipe.name, path.generic_string(), script, input));
        return;
      }
    }
  }
}

}  // namespace tandem
