#pragma once

#include <set>

namespace tandem {

/// The children of this process. In a subreaper they include every orphaned descendant.
std::set<int> child_processes();

/// Kills and reaps all descendants of this subreaper, but for the trees under `spared`.
void kill_strays(const std::set<int>& spared = {});

}  // namespace tandem
