#include "variant/defaults.hpp"

#include "process/files.hpp"
#include "text/regex.hpp"

namespace tandem {
namespace {

std::string without_quotes(std::string_view word) {
  return std::string(word.starts_with('"') ? word.substr(1, word.size() - 2) : word);
}

bool is_cmake_code(const fs::path& file) {
  return file.filename() == "CMakeLists.txt" || file.extension() == ".cmake";
}

}  // namespace

Defaults declared_defaults(std::string_view code) {
  static const std::string word = R"re(("(?:[^"\\]|\\.)*+"|[^\s()"]++))re";
  static const Regex option(R"((?im)^(?:\xEF\xBB\xBF)?[ \t]*option\s*\(\s*([\w.+-]+)\s+)" + word + R"(\s*)" +
                            word + R"(?\s*\))");
  static const Regex entry(R"((?im)^(?:\xEF\xBB\xBF)?[ \t]*set\s*\(\s*([\w.+-]+)\s+)" + word +
                           R"(\s+CACHE\s)");
  Defaults defaults;
  for (const auto& found : option.all_captures(code)) {
    defaults.emplace(found[1], found[3].empty() ? "OFF" : without_quotes(found[3]));
  }
  for (const auto& found : entry.all_captures(code)) {
    defaults.emplace(found[1], without_quotes(found[2]));
  }
  return defaults;
}

Defaults defaults_in_tree(const fs::path& folder) {
  Defaults defaults;
  std::error_code ignored;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied, ignored)) {
    if (is_cmake_code(entry.path())) {
      defaults.merge(declared_defaults(read_bytes(entry.path()).value_or("")));
    }
  }
  return defaults;
}

std::map<std::string, std::pair<std::string, std::string>> changed_defaults(const Build& build) {
  Defaults before;
  Defaults now;
  for (const auto& file : build.changed) {
    if (is_cmake_code(file)) {
      before.merge(declared_defaults(read_bytes(build.source_root / file).value_or("")));
      now.merge(declared_defaults(read_bytes(build.user_root / file).value_or("")));
    }
  }
  std::map<std::string, std::pair<std::string, std::string>> changed;
  for (const auto& [name, value] : now) {
    if (const auto old = before.find(name); old != before.end() && old->second != value) {
      changed[name] = {old->second, value};
    }
  }
  return changed;
}

}  // namespace tandem
