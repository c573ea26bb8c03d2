#pragma once

#include <optional>
#include <string>

#include "cli/subcommand.hpp"
#include "variant/bisection.hpp"
#include "variant/build.hpp"

namespace tandem {

/// How much worse the new side is, as a fraction; negative if it is better.
double worsening(const Comparison& row);

struct Step {
  Finding finding = Finding::untestable;
  std::string summary;  ///< The finding and the change, in columns.
  std::string reason;   ///< Why it is untestable.
};

/// Measures one declared benchmark at pairs of commits.
class CommitComparer {
 public:
  CommitComparer(const Plan& plan, const Declaration& benchmark, const Arguments& arguments);

  /// Throws Error if either commit does not build.
  Results compare(const std::string& old_commit, const std::string& new_commit);

  /// From now on only this row's case and metric count. Needed by everything below.
  void focus_on(const Comparison& row);

  Step judge(const Results& results) const;

  /// Compares and judges. A commit that does not build or run is untestable.
  Step test(const std::string& good, const std::string& commit);

  bool regressed(const Results& results) const;

 private:
  Build build(const std::string& commit);
  const Comparison* focused_row(const Results& results) const;

  const Plan& plan_;
  const Declaration& benchmark_;
  const Arguments& arguments_;
  std::string config_;
  std::map<std::string, Build> builds_;
  Comparison focus_;  ///< Its threshold is what divides good from bad.
};

}  // namespace tandem
