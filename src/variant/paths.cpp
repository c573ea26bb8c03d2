#include "variant/paths.hpp"

#include <algorithm>

#include "model/host.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::string_view path_separators = ";:,\"'";

/// With backslashes and capitals levelled where the system ignores them. The length stays.
std::string levelled(std::string_view text) {
  if (!conventions().backslash_in_paths) {
    return std::string(text);
  }
  std::string copy = lower_case(text);
  std::ranges::replace(copy, '\\', '/');
  return copy;
}

/// Where a path that goes on from here ends, at a separator or at the next flag.
std::size_t end_of_path(std::string_view text, std::size_t from) {
  return std::min({text.find_first_of(path_separators, from), text.find(" -", from),
                   conventions().backslash_in_paths ? text.find(" /", from) : text.size(), text.size()});
}

/// Whether the match is the whole of the folder's path: not /folder2, and not /other/folder. One with a drive
/// cannot be the end of another.
bool is_whole_path(std::string_view text, std::size_t start, std::size_t end) {
  const auto word_start = text.substr(0, start).find_last_of(";:,\"'= ") + 1;
  const bool starts = text.substr(word_start, start - word_start).find('/') == std::string_view::npos ||
                      text.substr(start + 1).starts_with(":/");
  return starts && (text.substr(end).starts_with('/') || end_of_path(text, end) == end);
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
  const std::string name = levelled(folder.generic_string());
  const std::string searched = levelled(text);
  std::string result;
  std::size_t copied = 0;
  for (auto start = searched.find(name); !name.empty() && start != std::string_view::npos;) {
    auto end = start + name.size();
    if (is_whole_path(searched, start, end)) {
      const auto stop = end_of_path(searched, end);
      if (const auto replacement = redirect(std::string(text.substr(end, stop - end)))) {
        result.append(text.substr(copied, start - copied)).append(*replacement);
        copied = stop;
      }
      end = stop;
    }
    start = searched.find(name, end);
  }
  return result.append(text.substr(copied));
}

std::string move_mentions(std::string_view text, const fs::path& from, const fs::path& to) {
  return redirect_mentions(text, from, [&](const std::string& below) { return to.generic_string() + below; });
}

}  // namespace tandem
