#pragma once

#include <map>
#include <set>

#include "model/job.hpp"
#include "profile/costs.hpp"

namespace tandem {

/// Connects the functions behind a regression with the change that was made to them.
class Blame {
 public:
  /// The job must outlive it.
  explicit Blame(const Job& job) : job_(job) {}

  /// The functions that moved, and the changed ones that the row's case runs, at most this many. Those that
  /// changed come first, with their lines. The costs give counts to those that did not move.
  std::vector<FunctionChange> rank(const Comparison& row, std::size_t side, std::vector<FunctionChange> moved,
                                   std::size_t most, const Costs& old_costs = {},
                                   const Costs& new_costs = {});

 private:
  struct Diff {
    bool is_read = false;
    std::vector<Edit> edits;
    std::vector<std::set<std::string>> defined;  ///< For each edit, the names that it may lie within.
    std::vector<LineRange> unclaimed;            ///< The edits that lie within no changed function or data.
  };

  const Diff& diff_of(std::size_t side, const Change* change);
  static std::vector<LineRange> lines_by_name(const Diff& diff, const ChangedFunction& function);
  std::vector<LineRange> lines_by_address(const Diff& diff, const ChangedFunction& function);

  const Job& job_;
  std::map<std::size_t, Diff> diffs_;
  std::map<std::pair<fs::path, std::uint64_t>, std::set<SourceLine>> sources_;  ///< By file and address.
};

}  // namespace tandem
