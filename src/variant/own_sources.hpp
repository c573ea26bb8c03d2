#pragma once

#include <string_view>

#include "variant/build.hpp"

namespace tandem {

// A variant's own sources in the store, and how they stand to its build folder and to the user's files.

/// The top of the folder's repository as CMake spells it, which may be through a link that git resolves.
fs::path top_as_spelt(const fs::path& folder, const fs::path& real_top);

/// Where the build's checkout or copy of a whole tree goes.
fs::path place_of_tree(const Build& build, const fs::path& top);

/// Makes a copy of the folder the build's sources, and lends it what is too large to copy. `key` is as for
/// Store::sources_folder.
void use_copy(const Project& project, const fs::path& folder, std::string_view key, Build& build);

/// For a build that has failed with this complaint. Copies in what git does not track and it may have needed,
/// and returns the names. Its loans must have been recalled.
std::vector<fs::path> copy_what_is_missing(const Project& project, const Build& build,
                                           const std::string& complaint);

/// The user's folders that `copy_what_is_missing` has ever copied into the build's checkout.
std::set<fs::path> copies_in_checkout(const Build& build);

/// The owner is the build folder whose configure step last wrote to the sources.
bool is_owner(const Build& build);
void become_owner(const Build& build);
void forget_owner(const Build& build);

/// A variant's folder in the store stands for the nearest one that holds both the user's sources and the
/// user's build folder. This is where its build folder goes.
fs::path build_dir_in(const fs::path& folder, const Project& project, const Build& build);

/// Links the sources into that folder, so that relative paths between the two work as they do for the user.
void link_sources(const Project& project, const Build& build, const fs::path& folder);

/// Gives the variant one of the user's files that it lacks, at `own`.
void lend_file(const Build& build, const fs::path& users, const fs::path& own);

/// While one exists the variant has no lent file, so that its build cannot write to one.
class LoansRecalled {
 public:
  explicit LoansRecalled(const Build& build);
  LoansRecalled(const LoansRecalled&) = delete;
  LoansRecalled& operator=(const LoansRecalled&) = delete;
  ~LoansRecalled();

 private:
  std::vector<std::pair<fs::path, fs::path>> loans_;  ///< The user's file, and the link to it.
};

}  // namespace tandem
