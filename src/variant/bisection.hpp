#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "variant/git.hpp"

namespace tandem {

enum class Finding { good, bad, untestable };

/// Each commit of a range, with its parents.
using History = std::map<std::string, std::vector<std::string>>;

/// The commits that `bad` has and `good` lacks.
History read_history(const Git& git, const std::string& good, const std::string& bad);

struct Suspects {
  std::string last_good;  ///< The parent of the oldest.
  /// Oldest first. The last is known to be bad, and any before it could not be tested.
  std::vector<std::string> commits;
};

/// Finds where the history turns bad, merged branches included. `good` must be an ancestor of `bad`. Neither
/// is tested, and no commit is tested twice.
Suspects bisect(const History& history, const std::string& good, const std::string& bad,
                const std::function<Finding(const std::string& commit)>& test);

}  // namespace tandem
