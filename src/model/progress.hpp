#pragma once

#include <functional>

#include "model/results.hpp"

namespace tandem {

/// Where one case stands while a job is measured.
struct Standing {
  std::string case_name;
  std::optional<Verdict> verdict;  ///< Absent while it gets more rounds, which a move elsewhere can renew.
  std::optional<double> change;    ///< Absent until a few rounds are in.
};

/// So few fit in the smallest terminal.
inline constexpr std::size_t most_standings = 6;

struct Progress {
  std::size_t cases = 0;
  std::size_t decided = 0;
  Seconds elapsed{};
  std::optional<Seconds> left;  ///< A guess, from what the undecided cases cost and how noisy they are.
  /// All the cases if they are few, and otherwise some that have moved, regressions first.
  std::vector<Standing> standings;
};

using OnProgress = std::function<void(const Progress&)>;

}  // namespace tandem
