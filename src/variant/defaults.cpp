#include "variant/defaults.hpp"

#include "process/files.hpp"
#include "text/regex.hpp"

namespace tandem {
namespace {

std::string without_quotes(std::string_view word) {
  return std::string(word.starts_with('"') ? word.substr(1, word.size() - 2) : word);
}

}  // namespace

std::map<std::string, std::string> declared_defaults(std::string_view code) {
  static const std::string word = R"re(("(?:[^"\\]|\\.)*+"|[^\s()"]++))re";
  static const Regex option(R"((?im)^(?:\xEF\xBB\xBF)?[ \t]*option\s*\(\s*([\w.+-]+)\s+)" + word + R"(\s*)" +
                            word + R"(?\s*\))");
  static const Regex entry(R"((?im)^(?:\xEF\xBB\xBF)?[ \t]*set\s*\(\s*([\w.+-]+)\s+)" + word +
                           R"(\s+CACHE\s)");
  std::map<std::string, std::string> defaults;
  for (const auto& found : option.all_captures(code)) {
    defaults.emplace(found[1], found[3].empty() ? "OFF" : without_quotes(found[3]));
  }
  for (const auto& found : entry.all_captures(code)) {
    defaults.emplace(found[1], without_quotes(found[2]));
  }
  return defaults;
}

std::map<std::string, std::string> changed_defaults(const Git& git, const std::string& commit) {
  std::map<std::string, std::string> before;
  std::map<std::string, std::string> now;
  // `git diff` would refresh the user's index; diff-index only reads it.
  for (const auto& file :
       git.list({"diff-index", "-z", "--name-only", commit, "--", "*CMakeLists.txt", "*.cmake"}, '\0')) {
    const auto object = std::string(commit).append(":").append(file);
    before.merge(declared_defaults(git.ask({"cat-file", "blob", object}).value_or("")));
    now.merge(declared_defaults(read_bytes(git.folder() / file).value_or("")));
  }
  std::erase_if(now, [&](const auto& entry) {
    const auto old = before.find(entry.first);
    return old == before.end() || old->second == entry.second || entry.first.starts_with("CMAKE_");
  });
  return now;
}

}  // namespace tandem
