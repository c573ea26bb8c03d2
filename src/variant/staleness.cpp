#include "variant/staleness.hpp"

#include <algorithm>

#include "text/regex.hpp"
#include "text/strings.hpp"
#include "variant/build_files.hpp"
#include "variant/cmake_code.hpp"
#include "variant/git.hpp"

namespace tandem {
namespace {

/// The project's own commands, at configure time and in the build, without those that start CMake again.
std::string commands_of(const Build& build) {
  static const Regex copying(R"((?i)\bfile\s*\(\s*COPY[^)]*+)");
  static const Regex custom(R"(^(?:  (?:COMMAND|POST_BUILD|PRE_LINK) = |\t)[^\n]*+)");
  static const Regex cmakes_own(
      R"(cmake_echo_color|cmake_depends|cmake_clean|\$\(MAKE\)|\$\((?:C|CXX)_FLAGS\)| -S\S+ -B)");
  const std::string code = cmake_code_in(build.user_root);
  std::string commands = reading_commands(code);
  for (const auto& found : copying.all_captures(code)) {
    commands.append(found[0]).push_back('\n');
  }
  const std::string rules = build_rules(build.build_dir);
  for (const auto& found : custom.all_captures(rules)) {
    if (!cmakes_own.search(found[0])) {
      commands.append(found[0]).push_back('\n');
    }
  }
  return commands;
}

/// Whether a command names the file, or takes a whole folder that holds it.
bool names_it_or_its_folder(const std::string& commands, const fs::path& file) {
  for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (Regex(R"((?<!\bcd)[\s"(](?:\S*/)?)" + escape_regex(folder.filename().generic_string()) +
              R"((?:/\.?|/\*\S*)?["\s])")
            .search(commands)) {
      return true;
    }
  }
  return names_file(commands, file.filename().generic_string());
}

/// A grammar may import the file, or a generator open it.
bool names_a_reader(const std::string& commands, const fs::path& root, const fs::path& file) {
  const std::string found =
      Git(root).ask({"grep", "-IlzwF", "-e", file.filename().generic_string()}).value_or("");
  return std::ranges::any_of(split_fields(found, '\0'), [&](const fs::path& reader) {
    return !reader.empty() && !is_source_or_document(reader.generic_string()) &&
           reader.filename() != "CMakeLists.txt" && names_file(commands, reader.filename().generic_string());
  });
}

}  // namespace

bool is_newer_than_build(const fs::path& file, const fs::path& build_dir) {
  std::error_code missing;
  // CMake describes the system once, in a folder that is named after its version.
  for (const auto& entry : fs::directory_iterator(build_dir / "CMakeFiles", missing)) {
    if (const auto born = fs::last_write_time(entry.path() / "CMakeSystem.cmake", missing);
        !missing && fs::last_write_time(file, missing) > born) {
      return true;
    }
  }
  return false;
}

std::string input_it_may_have_missed(const Build& build, const Build& changed_from) {
  // Each costs a search, and a data set may have many files.
  constexpr int most_searches = 32;
  int searches = 0;
  std::optional<std::string> commands;
  for (const std::string& file : changed_from.changed) {
    if (is_source_or_document(file) || is_cmake_code(file) ||
        !is_newer_than_build(changed_from.user_root / file, build.build_dir)) {
      continue;
    }
    if (!commands) {
      commands = commands_of(build);
    }
    if (names_it_or_its_folder(*commands, file) ||
        (++searches <= most_searches && names_a_reader(*commands, changed_from.user_root, file))) {
      return file;
    }
  }
  return "";
}

}  // namespace tandem
