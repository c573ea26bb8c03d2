#include "variant/paths.hpp"

#include <algorithm>

namespace tandem {
namespace {

constexpr std::string_view path_separators = ";:,\"'";

/// Whether the match is the whole of the folder's path: not /folder2, and not /other/folder.
bool is_whole_path(std::string_view text, std::size_t start, std::size_t end) {
  const auto word_start = text.substr(0, start).find_last_of(";:,\"'= ") + 1;
  const bool starts = text.substr(word_start, start - word_start).find('/') == std::string_view::npos;
  return starts && (end == text.size() || text[end] == '/' || text.substr(end).starts_with(" -") ||
                    path_separators.find(text[end]) != std::string_view::npos);
}

}  // namespace

bool is_inside(const fs::path& path, const fs::path& folder) {
  const auto relative = path.lexically_normal().lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool holds_a_build(const fs::path& folder) {
  const auto has_cache = [](const fs::path& place) {
    std::error_code ignored;
    return fs::exists(place / "CMakeCache.txt", ignored);
  };
  return folder.filename() == "CMakeFiles" || has_cache(folder) ||
         (folder.filename() == "tandem" && has_cache(folder.parent_path()));
}

bool mentions(std::string_view text, const fs::path& folder) {
  bool found = false;
  redirect_mentions(text, folder, [&](const std::string&) {
    found = true;
    return std::nullopt;
  });
  return found;
}

std::string redirect_mentions(std::string_view text, const fs::path& folder, const Redirect& redirect) {
  const std::string& name = folder.generic_string();
  std::string result;
  std::size_t copied = 0;
  for (auto start = text.find(name); !name.empty() && start != std::string_view::npos;) {
    auto end = start + name.size();
    if (is_whole_path(text, start, end)) {
      const auto stop =
          std::min({text.find_first_of(path_separators, end), text.find(" -", end), text.size()});
      if (const auto replacement = redirect(std::string(text.substr(end, stop - end)))) {
        result.append(text.substr(copied, start - copied)).append(*replacement);
        copied = stop;
      }
      end = stop;
    }
    start = text.find(name, end);
  }
  return result.append(text.substr(copied));
}

std::string move_mentions(std::string_view text, const fs::path& from, const fs::path& to) {
  return redirect_mentions(text, from, [&](const std::string& below) { return to.generic_string() + below; });
}

}  // namespace tandem
