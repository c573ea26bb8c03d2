#include "variant/lending.hpp"

#include <algorithm>

#include "model/host.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"
#include "variant/build_state.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

constexpr std::size_t most_lenders = 2;

/// The build's own home, and then its lenders'.
fs::path lenders_file(const fs::path& build_dir) { return build_dir / "tandem" / "lenders"; }

/// Equal for builds that can lend to each other.
fs::path kind_file(const fs::path& build_dir) { return build_dir / "tandem" / "lends"; }

void write_lenders(const fs::path& build_dir, const Lenders& lenders) {
  std::vector<std::string> folders{lenders.own.sources.generic_string(), lenders.own.build.generic_string()};
  for (const BuildHome& other : lenders.others) {
    folders.insert(folders.end(), {other.sources.generic_string(), other.build.generic_string()});
  }
  write_list(lenders_file(build_dir), folders);
}

}  // namespace

/// Only the folders' own names are replaced, because CMake also works them into the names of objects.
std::string BuildHome::moved_to(const BuildHome& other, std::string text) const {
  for (const auto folder : {&BuildHome::sources, &BuildHome::build}) {
    const std::string from = (this->*folder).filename().generic_string();
    const std::string to = (other.*folder).filename().generic_string();
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

bool BuildHome::is_mentioned_in(std::string_view text) const {
  return contains(text, sources.filename().generic_string()) ||
         contains(text, build.filename().generic_string());
}

bool shares_objects(const Recipe& recipe) {
  return abilities().links && recipe.is_commit() && recipe.build_dir.empty() && !recipe.own_paths;
}

fs::path compile_launcher(const fs::path& build_dir) { return build_dir / "tandem" / "launcher"; }

bool join_lenders(const Project& project, const Build& build, const fs::path& folder,
                  const std::string& identity) {
  if (!shares_objects(build.recipe)) {
    return false;
  }
  // The driver may have moved since the build was cached.
  fs::remove(compile_launcher(build.build_dir));
  fs::create_symlink(driver_path(), compile_launcher(build.build_dir));

  Lenders lenders{{build.sources_folder, folder}};
  const std::string kind = digest(lenders.own.moved_to({}, identity));
  if (!fs::exists(kind_file(build.build_dir))) {
    write_atomically(kind_file(build.build_dir), kind);
  }
  for (const fs::path& other :
       build.recipe.afresh ? std::vector<fs::path>() : Store(project).build_folders()) {
    const fs::path other_dir =
        lenders.own.moved_to({build.sources_folder, other}, build.build_dir.generic_string());
    const BuildState state(other_dir);
    if (other != folder && lenders.others.size() < most_lenders && read_bytes(kind_file(other_dir)) == kind &&
        state.last_build_succeeded() && state.outside_inputs_intact()) {
      lenders.others.push_back(read_lenders(other_dir).own);
    }
  }
  write_lenders(build.build_dir, lenders);
  return !lenders.others.empty();
}

void dismiss_lenders(const Build& build) {
  if (shares_objects(build.recipe)) {
    write_lenders(build.build_dir, {read_lenders(build.build_dir).own});
  }
}

void stop_lending(const Build& build) { write_atomically(kind_file(build.build_dir), ""); }

Lenders read_lenders(const fs::path& build_dir) {
  const auto folders = read_list(lenders_file(build_dir));
  Lenders lenders;
  for (std::size_t index = 0; index + 1 < folders.size(); index += 2) {
    (index == 0 ? lenders.own : lenders.others.emplace_back()) =
        BuildHome{folders[index], folders[index + 1]};
  }
  return lenders;
}

}  // namespace tandem
