#include "variant/outputs.hpp"

#include <algorithm>

#include "process/files.hpp"
#include "text/regex.hpp"
#include "variant/build_files.hpp"
#include "variant/paths.hpp"

namespace tandem {

fs::path diverted(const Build& build, const fs::path& meant) {
  return build.build_dir / "outputs" / meant.lexically_normal().relative_path();
}

void divert_copies(const Build& build, const fs::path& folder) {
  // The destination is the last word of such a command.
  static const Regex copying(
      R"re((?m)(?:-E (?:copy\w*|create_(?:sym|hard)link|make_directory|rename)|(?:\t|&& |= |bin/)(?:cp|install|ln|mv|mkdir|rsync))(?: [^\n&|;]*?)? (?:"((?:[A-Za-z]:)?/[^"\n]*)"|((?:[A-Za-z]:)?/[^\s"&|;]*))(?=[ "]*(?:&&|\r?$)))re");
  const auto is_own = [&](const fs::path& path) {
    return std::ranges::any_of(std::array{folder, build.sources_folder}, [&](const fs::path& own) {
      return is_inside(fs::weakly_canonical(path), fs::weakly_canonical(own));
    });
  };
  for (const fs::path& file : rule_files(build.build_dir)) {
    const std::string rules = read_bytes(file).value_or("");
    std::string changed;
    std::size_t copied = 0;
    for (const auto& found : copying.all_captures(rules)) {
      const std::string_view meant = found[1].empty() ? found[2] : found[1];
      if (is_own(meant)) {
        continue;
      }
      const fs::path own = diverted(build, meant);
      fs::create_directories(fs::is_directory(meant) ? own : own.parent_path());
      const std::string quote = found[1].empty() ? "\"" : "";
      const auto start = static_cast<std::size_t>(meant.data() - rules.data());
      changed.append(rules, copied, start - copied).append(quote).append(own.generic_string()).append(quote);
      copied = start + meant.size();
    }
    if (copied > 0) {
      write_atomically(file, changed.append(rules, copied));
    }
  }
}

std::vector<fs::path> diverted_folders(const Build& build) {
  const fs::path top = diverted(build, "/");
  std::vector<fs::path> folders;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(top, missing)) {
    const fs::path meant = "/" / entry.path().parent_path().lexically_relative(top);
    if (!entry.is_directory() && fs::is_directory(meant, missing)) {
      folders.push_back(meant);
    }
  }
  return folders;
}

}  // namespace tandem
