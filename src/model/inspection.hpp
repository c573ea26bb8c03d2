#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// What one side did while its cases were surveyed.
struct Conduct {
  std::set<fs::path> read;  ///< The watched files that it opened, and that no side wrote.
  /// How it failed in a case that works on another side. Empty if it did not, or only ran out of time.
  std::string failure;
};

struct Inspection {
  /// The sides that may have read other data than the first, each with a clause that says what.
  std::map<std::size_t, std::string> other_data;
  std::vector<std::string> notes;
  std::vector<std::string> uncompared;  ///< As in Job.
};

/// Checks, before a case gets rounds, that each side used its own files.
struct Inspector {
  std::vector<fs::path> watched;  ///< Every folder by itself.
  /// `complete` is false if files may have been missed. What it throws, other than Error, abandons the job.
  std::function<Inspection(const std::vector<Conduct>& sides, bool complete)> inspect;
};

}  // namespace tandem
