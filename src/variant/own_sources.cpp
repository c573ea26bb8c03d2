#include "variant/own_sources.hpp"

#include <algorithm>

#include "model/host.hpp"
#include "variant/git.hpp"
#include "variant/mirror.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

fs::path record(const Build& build, const char* kind) { return build.sources_folder.generic_string() + kind; }

fs::path common_parent(const fs::path& first, const fs::path& second) {
  fs::path parent = first;
  while (!is_inside(second, parent) && parent.has_relative_path()) {
    parent = parent.parent_path();
  }
  return parent;
}

void link_if_missing(const fs::path& target, const fs::path& link) {
  if (!abilities().links) {
    return;
  }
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

/// The sources' lock must be held.
void add_loan(const Build& build, const fs::path& users, const fs::path& own) {
  auto loans = read_list(record(build, ".loans"));
  if (std::ranges::count(loans, own.generic_string()) == 0) {
    loans.insert(loans.end(), {users.generic_string(), own.generic_string()});
    write_list(record(build, ".loans"), loans);
  }
  link_if_missing(users, own);
}

fs::path top_of(const fs::path& folder) {
  const auto git = Git::try_containing(folder);
  return git ? git->folder() : fs::canonical(folder);
}

}  // namespace

fs::path place_of_tree(const Build& build, const fs::path& top) {
  return build.sources_folder / (top.has_filename() ? top.filename() : "top");
}

fs::path top_as_spelt(const fs::path& folder, const fs::path& real_top) {
  fs::path top = folder;
  for (const auto& part : fs::relative(folder, real_top)) {
    top = part == "." ? top : top.parent_path();
  }
  return fs::equivalent(top, real_top) ? top : real_top;
}

void use_copy(const Project& project, const fs::path& folder, std::string_view key, Build& build) {
  const Store store(project);
  const fs::path top = top_of(folder);
  const fs::path below = fs::relative(folder, top);
  build.sources_folder = store.sources_folder("", key);
  const fs::path copy = place_of_tree(build, top);
  build.source_dir = below == "." ? copy : copy / below;
  // Another folder stands for the user's project, not for the repository that it may be in.
  const bool is_users = folder == project.source_dir;
  build.source_root = is_users ? copy : build.source_dir;
  build.copied_from = is_users ? top_as_spelt(folder, top) : folder;
  build.user_root = is_users ? build.copied_from : build.user_root;
  const auto lock = lock_folder(build.sources_folder);
  const Mirrored done = mirror_sources(top, copy, store.root(), "");
  if (done.reset) {
    forget_owner(build);
  }
  for (const fs::path& name : done.left_out) {
    add_loan(build, top / name, copy / name);
  }
}

std::vector<fs::path> copy_what_is_missing(const Project& project, const Build& build,
                                           const std::string& complaint) {
  const fs::path store = Store(project).root();
  if (build.recipe.is_commit()) {
    auto names = copy_ignored_folders(build.user_root, build.source_root, store, complaint);
    auto all = read_list(record(build, ".copied"));
    for (const fs::path& name : names) {
      all.push_back(name.generic_string());
    }
    write_list(record(build, ".copied"), all);
    return names;
  }
  if (build.copied_from.empty()) {
    return {};
  }
  const fs::path top = top_of(build.copied_from);
  return mirror_sources(top, place_of_tree(build, top), store, complaint).taken_in;
}

std::set<fs::path> copies_in_checkout(const Build& build) {
  std::set<fs::path> paths;
  for (const std::string& name : read_list(record(build, ".copied"))) {
    paths.insert(build.user_root / name);
  }
  return paths;
}

// The phases of a PGO variant share their sources and their settings.
bool is_owner(const Build& build) {
  const auto owner = read_bytes(record(build, ".owner"));
  return owner && (owner == build.build_dir.generic_string() || !build.recipe.build_dir.empty());
}

void become_owner(const Build& build) {
  write_atomically(record(build, ".owner"), build.build_dir.generic_string());
}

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
  add_loan(build, users, own);
}

LoansRecalled::LoansRecalled(const Build& build) {
  const auto loans = read_list(record(build, ".loans"));
  for (std::size_t at = 0; at + 1 < loans.size(); at += 2) {
    if (std::error_code ignored;
        fs::read_symlink(loans[at + 1], ignored) == loans[at] && fs::remove(loans[at + 1], ignored)) {
      loans_.emplace_back(loans[at], loans[at + 1]);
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
