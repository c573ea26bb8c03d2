#include "variant/cmake_code.hpp"

#include <cctype>

#include "process/files.hpp"
#include "text/regex.hpp"
#include "variant/git.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

std::vector<fs::path> cmake_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  if (Git::try_containing(folder)) {
    for (const auto& name : Git(folder).list(
             {"ls-files", "-z", "--recurse-submodules", "--", "*CMakeLists.txt", "*.cmake"}, '\0')) {
      files.push_back(folder / name);
    }
  }
  if (!files.empty()) {
    return files;
  }
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    if (entry->is_directory() && holds_a_build(entry->path())) {
      entry.disable_recursion_pending();
    } else if (is_cmake_code(entry->path())) {
      files.push_back(entry->path());
    }
  }
  return files;
}

}  // namespace

bool is_cmake_code(const fs::path& file) {
  return file.filename() == "CMakeLists.txt" || file.extension() == ".cmake";
}

bool is_source_or_document(const std::string& file) {
  static const Regex code(
      R"((?i)\.(c|cc|cpp|cxx|c\+\+|cu|h|hh|hpp|hxx|inl|ipp|tcc|md|rst|adoc)$|(^|/)\.git(hub|lab|ignore))");
  return code.search(file);
}

std::string text_of(const std::vector<fs::path>& files) {
  std::string text;
  for (const fs::path& file : files) {
    text += read_bytes(file).value_or("") + "\n";
  }
  return text;
}

std::string cmake_code_in(const fs::path& folder) { return text_of(cmake_files_in(folder)); }

bool names_file(std::string_view code, const std::string& name) {
  const auto continues = [&](std::size_t at) {
    return at < code.size() &&
           (std::isalnum(static_cast<unsigned char>(code[at])) != 0 || code[at] == '_' || code[at] == '.');
  };
  for (auto at = code.find(name); at != std::string_view::npos; at = code.find(name, at + 1)) {
    if (!continues(at - 1) && !continues(at + name.size())) {
      return true;
    }
  }
  return false;
}

std::string reading_commands(std::string_view code) {
  static const Regex command(
      R"((?i)\b(?:file\s*\(\s*(?:READ|STRINGS|MD5|SHA|SIZE)|try_compile|try_run|execute_process)[^)]*+)");
  std::string commands;
  for (const auto& found : command.all_captures(code)) {
    commands.append(found[0]).push_back('\n');
  }
  return commands;
}

}  // namespace tandem
