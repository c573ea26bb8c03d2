#include "variant/unseen.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "variant/cmake_code.hpp"
#include "variant/targets.hpp"

namespace tandem {
namespace {

/// The project's plugins that the program is not known to need.
std::set<fs::path> undeclared_plugins(const Build& build) {
  const auto described = Targets::read(build.build_dir, build.info.build_type);
  std::set<fs::path> plugins = described ? described->all_files("MODULE_LIBRARY") : std::set<fs::path>();
  for (const auto& [name, target] : build.targets) {
    plugins.erase(target.file);
    for (const fs::path& library : target.libraries) {
      plugins.erase(library);
    }
  }
  return plugins;
}

}  // namespace

bool may_differ_unseen(const Build& build) {
  return !build.recipe.is_commit() || !std::ranges::all_of(build.changed, is_source_or_document) ||
         !undeclared_plugins(build).empty();
}

void allow_for_unseen_files(const Build& first, std::size_t side, Inspection& found) {
  if (side == 0 || !may_differ_unseen(first)) {
    return;
  }
  found.other_data[side] = "this system does not show which files the program opens";
  const auto data = std::ranges::find_if(first.changed, [](const std::string& file) {
    return !is_source_or_document(file) && !is_cmake_code(file);
  });
  if (data != first.changed.end()) {
    note_once(found.notes, fmt::format("{} has changed; if the program reads it by a full path, both sides "
                                       "may have read yours, which this system cannot tell",
                                       *data));
  }
  if (const auto plugins = undeclared_plugins(first); !plugins.empty()) {
    note_once(found.notes,
              fmt::format("{} was not compared; if the program loads it, name its target in DEPENDS",
                          plugins.begin()->filename().generic_string()));
  }
}

}  // namespace tandem
