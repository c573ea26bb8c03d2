#include "variant/build_files.hpp"

#include <algorithm>
#include "process/files.hpp"
#include "process/run.hpp"
#include "text/strings.hpp"
#include "variant/cmake_code.hpp"
#include "variant/paths.hpp"
#include "variant/settings.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

std::vector<fs::path> files_ending(const fs::path& build_dir,
                                   std::initializer_list<std::string_view> endings) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(build_dir, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    const fs::path& file = entry->path();
    if (file == build_dir / "tandem") {
      entry.disable_recursion_pending();
    } else if (std::ranges::any_of(endings, [&](std::string_view ending) {
                 return file.generic_string().ends_with(ending);
               })) {
      files.push_back(file);
    }
  }
  return files;
}

void add_full_paths(std::string_view text, std::set<std::string>& paths) {
  for (const auto line : split_fields(text, '\n')) {
    for (const auto word : split_blanks(line)) {
      // Most words are no full path, which starts with a slash or a drive, and parsing each would be slow.
      if (word.find('/') <= 2 && fs::path(word).is_absolute()) {
        paths.emplace(word);
      }
    }
  }
}

bool is_header_or_library(const fs::path& file) {
  std::error_code ignored;
  const auto name = file.filename().generic_string();
  const bool is_program =
      (fs::status(file, ignored).permissions() & fs::perms::owner_exec) != fs::perms::none &&
      !contains(name, ".");
  return fs::is_regular_file(file, ignored) && !is_program && !contains(name, ".cmake") &&
         !name.ends_with(".in");
}

}  // namespace

std::vector<fs::path> rule_files(const fs::path& build_dir) {
  return files_ending(build_dir, {".ninja", "build.make"});
}

std::string build_rules(const fs::path& build_dir) { return text_of(rule_files(build_dir)); }

std::set<fs::path> outside_inputs(const Project& project, const Build& build) {
  std::set<std::string> paths;
  if (project.generator.starts_with("Ninja")) {
    const Command deps{{read_cmake_cache(build.build_dir)["CMAKE_MAKE_PROGRAM"].value, "-C",
                        build.build_dir.generic_string(), "-t", "deps"}};
    add_full_paths(run_tool(deps).out, paths);
  }
  add_full_paths(text_of(files_ending(build.build_dir, {".ninja", ".d", "link.txt"})), paths);
  const std::vector<fs::path> own{Store(project).root(), build.user_root, project.build_dir,
                                  project.modules_dir};
  std::set<fs::path> files;
  for (const fs::path file : paths) {
    if (std::ranges::none_of(own, [&](const fs::path& folder) { return is_inside(file, folder); }) &&
        is_header_or_library(file)) {
      files.insert(file);
    }
  }
  return files;
}

}  // namespace tandem
