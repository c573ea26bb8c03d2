#pragma once

#include "variant/build.hpp"

namespace tandem {

/// What a variant takes from the dependencies that the user's build has downloaded. It takes none that the
/// project's own code writes to, since those are no longer as they were downloaded.
struct Downloads {
  std::vector<std::string> fetched_content;  ///< As in Project.
  bool has_own_cpm_cache = false;            ///< Sharing CPM_SOURCE_CACHE would change the user's files.
  fs::path cpm_seed;                         ///< What that cache starts as a copy of; may be empty.
};

Downloads downloads_for(const Project& project, const Build& build);

}  // namespace tandem
