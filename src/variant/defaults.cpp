#include "variant/defaults.hpp"

#include <array>

#include "process/files.hpp"
#include "text/regex.hpp"
#include "variant/cmake_code.hpp"
#include "variant/staleness.hpp"

namespace tandem {
namespace {

std::string without_quotes(std::string_view word) {
  return std::string(word.starts_with('"') ? word.substr(1, word.size() - 2) : word);
}

std::string changed_code(const Build& build, const fs::path& root) {
  std::string code;
  for (const auto& file : build.changed) {
    code += is_cmake_code(file) ? read_bytes(root / file).value_or("") + "\n" : "";
  }
  return code;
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

std::map<std::string, ChangedDefault> changed_defaults(const Build& build) {
  const Defaults before = declared_defaults(changed_code(build, build.source_root));
  std::map<std::string, ChangedDefault> changed;
  for (const auto& [name, value] : declared_defaults(changed_code(build, build.user_root))) {
    if (const auto old = before.find(name); old == before.end() || old->second != value) {
      changed[name] = {old == before.end() ? std::nullopt : std::optional(old->second), value};
    }
  }
  return changed;
}

std::set<std::string> changed_first_values(const Build& build, const fs::path& build_dir) {
  static const Regex setting(
      R"((?im)^[ \t]*(?:set\s*\(|string\s*\(\s*APPEND)\s*(?:(CMAKE_\w+)_INIT|(CMAKE_[A-Z]+_COMPILER))\s[^)]*+)");
  std::set<std::string> names;
  for (const auto& file : build.changed) {
    if (!is_cmake_code(file) || !is_newer_than_build(build.user_root / file, build_dir)) {
      continue;
    }
    std::map<std::string, std::array<std::string, 2>> commands;
    for (const bool now : {false, true}) {
      const std::string code = read_bytes((now ? build.user_root : build.source_root) / file).value_or("");
      for (const auto& found : setting.all_captures(code)) {
        commands[std::string(found[1].empty() ? found[2] : found[1])][now ? 1 : 0] += found[0];
      }
    }
    for (const auto& [name, texts] : commands) {
      if (texts[0] != texts[1]) {
        names.insert(name);
      }
    }
  }
  return names;
}

std::set<std::string> newly_forced(const Build& build) {
  static const Regex forcing(R"((?im)^[ \t]*set\s*\(\s*([\w.+-]+)\s[^)]*\sCACHE\s[^)]*\sFORCE\s*\))");
  const auto forced_in = [&](const fs::path& root) {
    const std::string code = changed_code(build, root);
    std::set<std::string> names;
    for (const auto& found : forcing.all_captures(code)) {
      names.emplace(found[1]);
    }
    return names;
  };
  auto names = forced_in(build.user_root);
  for (const auto& name : forced_in(build.source_root)) {
    names.erase(name);
  }
  return names;
}

}  // namespace tandem
