#include "variant/own_sources.hpp"

#include <algorithm>
#include <sstream>

#include "variant/mirror.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

fs::path record(const Build& build, const char* kind) { return build.sources_folder.string() + kind; }

fs::path common_parent(const fs::path& first, const fs::path& second) {
  fs::path parent = first;
  while (!is_inside(second, parent) && parent.has_relative_path()) {
    parent = parent.parent_path();
  }
  return parent;
}

void link_if_missing(const fs::path& target, const fs::path& link) {
  std::error_code ignored;
  fs::create_directories(link.parent_path(), ignored);
  fs::create_symlink(target, link, ignored);
}

/// Links each entry of `sources`, and descends along the way to the build folder.
void link_entries(const fs::path& sources, const fs::path& folder, const fs::path& build_dir) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(sources, ignored)) {
    const fs::path link = folder / entry.path().filename();
    if (!is_inside(build_dir, link)) {
      link_if_missing(entry.path(), link);
    } else if (link != build_dir) {
      link_entries(entry.path(), link, build_dir);
    }
  }
}

}  // namespace

void use_copy(const Project& project, const fs::path& folder, std::string_view key, Build& build) {
  const Store store(project);
  build.sources_folder = store.sources_folder("", key);
  const auto lock = lock_folder(build.sources_folder);
  const Mirror mirror = mirror_sources(folder, build.sources_folder, store.root());
  build.source_dir = build.source_root = mirror.source_dir;
  build.copied_from = folder;
  if (mirror.reset) {
    forget_owner(build);
  }
}

// The phases of a PGO variant share their sources and their settings.
bool is_owner(const Build& build) {
  const auto owner = read_bytes(record(build, ".owner"));
  return owner && (owner == build.build_dir.string() || !build.recipe.build_dir.empty());
}

void become_owner(const Build& build) { write_atomically(record(build, ".owner"), build.build_dir.string()); }

void forget_owner(const Build& build) { fs::remove(record(build, ".owner")); }

fs::path build_dir_in(const fs::path& folder, const Project& project, const Build& build) {
  const auto place = project.build_dir.lexically_relative(common_parent(build.user_root, project.build_dir));
  return place == "." || !build.recipe.build_dir.empty() ? folder : folder / place;
}

void link_sources(const Project& project, const Build& build, const fs::path& folder) {
  const auto place = build.user_root.lexically_relative(common_parent(build.user_root, project.build_dir));
  if (place == ".") {
    link_entries(build.source_root, folder, build.build_dir);
  } else {
    link_if_missing(build.source_root, folder / place);
  }
}

void lend_file(const Build& build, const fs::path& users, const fs::path& own) {
  const auto lock = lock_folder(build.sources_folder);
  const auto loans = record(build, ".loans");
  write_atomically(loans, read_bytes(loans).value_or("") + users.string() + '\0' + own.string() + '\0');
  link_if_missing(users, own);
}

LoansRecalled::LoansRecalled(const Build& build) {
  std::istringstream fields(read_bytes(record(build, ".loans")).value_or(""));
  for (std::string users, own; std::getline(fields, users, '\0') && std::getline(fields, own, '\0');) {
    if (std::error_code ignored; fs::read_symlink(own, ignored) == users && fs::remove(own, ignored)) {
      loans_.emplace_back(users, own);
    }
  }
}

LoansRecalled::~LoansRecalled() {
  for (const auto& [users, own] : loans_) {
    if (std::error_code ignored; fs::exists(users, ignored)) {
      link_if_missing(users, own);
    }
  }
}

}  // namespace tandem
