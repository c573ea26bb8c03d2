#pragma once

#include "model/command.hpp"

namespace tandem {

struct Mirror {
  fs::path source_dir;
  bool reset = false;  ///< A file that a configure step had changed was put back.
};

/// Puts links to what lies beside the original beside its copy, for projects that reach out of their folder.
void link_siblings(const fs::path& original, const fs::path& copy, const fs::path& store);

/// Keeps a copy of the sources in `folder`, for a variant whose build may write to them. Only what has
/// changed is copied. Build folders and `store` are left out, and what lies around the sources is linked.
Mirror mirror_sources(const fs::path& source_dir, const fs::path& folder, const fs::path& store);

}  // namespace tandem
