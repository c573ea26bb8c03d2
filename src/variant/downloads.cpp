#include "variant/downloads.hpp"

#include "text/regex.hpp"
#include "text/strings.hpp"
#include "variant/cmake_code.hpp"
#include "variant/paths.hpp"
#include "variant/settings.hpp"

namespace tandem {
namespace {

/// In lower case, the dependencies whose sources are named by a command that can write.
std::set<std::string> patched_in(const std::string& code) {
  static const Regex writer(
      R"((?im)^[ \t]*(?:configure_file|execute_process|add_custom_command|file\s*\(\s*(?:COPY|WRITE|APPEND|RENAME|REMOVE|CREATE_LINK))[^)]*+)");
  static const Regex folder(R"(\$\{([\w.+-]+)_SOURCE_DIR\}|/([\w.+-]+)-src\b)");
  static const Regex own(R"((?im)^[ \t]*project\s*\(\s*"?([\w.+-]+))");
  std::set<std::string> names;
  for (const auto& command : writer.all_captures(code)) {
    for (const auto& found : folder.all_captures(command[0])) {
      names.insert(lower_case(found[1].empty() ? found[2] : found[1]));
    }
  }
  for (const auto& found : own.all_captures(code)) {
    names.erase(lower_case(found[1]));
  }
  std::erase_if(names,
                [](const std::string& name) { return name.starts_with("cmake") || name == "project"; });
  return names;
}

}  // namespace

Downloads downloads_for(const Project& project, const Build& build) {
  const fs::path cpm_cache = read_cmake_cache(project.build_dir)["CPM_SOURCE_CACHE"].value;
  if (project.fetched_content.empty() && !cpm_cache.is_absolute()) {
    return {};
  }
  const auto patched = patched_in(cmake_code_in(build.user_root) + cmake_code_in(build.source_root));
  Downloads downloads{.fetched_content = project.fetched_content};
  std::erase_if(downloads.fetched_content, [&](const std::string& entry) {
    return patched.contains(lower_case(entry.substr(0, entry.find('=')))) && !contains(entry, "=any=");
  });
  downloads.has_own_cpm_cache =
      cpm_cache.is_absolute() && (!patched.empty() || is_inside(cpm_cache, build.user_root));
  downloads.cpm_seed = downloads.has_own_cpm_cache && patched.empty() ? cpm_cache : fs::path();
  return downloads;
}

}  // namespace tandem
