#include "variant/counterparts.hpp"

#include "variant/outputs.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

fs::path moved(const fs::path& path, const fs::path& from, const fs::path& to) {
  const auto below = path.lexically_normal().lexically_relative(from);
  return below == "." ? to : to / below;
}

}  // namespace

bool is_in_users_build(const Project& project, const fs::path& file) {
  return is_inside(file, project.build_dir) &&
         (project.build_dir != project.source_dir || !fs::is_regular_file(file));
}

std::optional<fs::path> own_counterpart(const Project& project, const Build& build, const fs::path& users) {
  if (users_counterpart(project, build, users)) {
    return std::nullopt;
  }
  const bool has_own_build = build.build_dir != project.build_dir;
  if (is_inside(users, project.build_dir) && (has_own_build || project.build_dir != project.source_dir)) {
    return has_own_build ? std::optional(moved(users, project.build_dir, build.build_dir)) : std::nullopt;
  }
  const bool is_own = build.source_root != build.user_root && is_inside(users, build.user_root);
  if (is_own) {
    return moved(users, build.user_root, build.source_root);
  }
  std::error_code ignored;
  const fs::path own = diverted(build, users);
  return has_own_build && fs::is_regular_file(own, ignored) ? std::optional(own) : std::nullopt;
}

std::optional<fs::path> users_counterpart(const Project& project, const Build& build, const fs::path& own) {
  if (build.build_dir != project.build_dir && is_inside(own, build.build_dir)) {
    return moved(own, build.build_dir, project.build_dir);
  }
  const bool is_own = build.source_root != build.user_root && is_inside(own, build.source_root);
  return is_own ? std::optional(moved(own, build.source_root, build.user_root)) : std::nullopt;
}

}  // namespace tandem
