#pragma once

#include <string>
#include <vector>

#include "model/project.hpp"
#include "variant/git.hpp"

namespace tandem {

struct Revision {
  std::string commit;  ///< Empty if the history has nothing older.
  std::string reason;  ///< Why this one.
  /// The user's modified files, if it is only for them that this is HEAD and not its parent.
  std::set<std::string> modified;
};

/// The commit of a ref that `what`, such as "GIT_REF", names. Throws UsageError, saying what to fetch.
Revision named_revision(const Git& git, const std::string& ref, const std::string& what);

/// The folder that TANDEM_BASELINE names, if it names one instead of a ref.
std::optional<fs::path> baseline_folder(const Project& project);

/// TANDEM_BASELINE. Unset, the merge base with the default branch; on that branch, HEAD if tracked files are
/// modified and else its parent. Throws UsageError, saying what to fetch.
/// With `as_if_clean`, modified files do not count.
Revision choose_baseline(const Project& project, const Git& git, bool as_if_clean = false);

/// The patterns of the Tandem-Accept trailers in the commits after `since`, up to HEAD.
std::vector<std::string> accept_trailers(const Git& git, const std::string& since);

}  // namespace tandem
