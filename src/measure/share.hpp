#pragma once

#include <set>

#include "executor/executor.hpp"
#include "harness/harness.hpp"
#include "text/regex.hpp"

namespace tandem {

/// The part of a benchmark's cases that one run measures: those that its narrowing wants, and of those its
/// shard's.
class Share {
 public:
  /// The job must outlive this. Throws UsageError for a bad pattern.
  explicit Share(const Job& job);

  bool wants(const std::string& case_name) const;

  /// Takes out the selectors that can be seen not to be wanted, and returns the names of their cases. A named
  /// case may lack the first parts of its name, unless a selector starts with it.
  std::vector<std::string> narrow(std::vector<std::string>& selectors);

  /// Takes out other shards' selectors. The split follows `newest`, the selectors of the last side, so that a
  /// shard can tell that it is empty before the other sides are built.
  void keep_own_shard(std::vector<std::string>& selectors, const std::set<std::string>& newest) const;

 private:
  const Job& job_;
  Traits traits_;
  Regex pattern_;
  Regex named_;
};

/// Whether a run has anything to measure.
struct Prospect {
  bool is_other_shards = false;
  std::vector<std::string> unwanted;  ///< All its cases, if none is wanted.
};

/// Lists the cases of a job's last side. In doubt there is something to measure.
Prospect prospect_of(const Job& job, Executor& executor);

std::string describe_empty_shard(const Job& job);

/// Says that the narrowing wants none of these cases. Throws UsageError instead if it names one.
std::string describe_unwanted(const Job& job, const std::vector<std::string>& cases);

}  // namespace tandem
