#pragma once

#include <optional>
#include <string>

#include "variant/bisection.hpp"
#include "workflow/workshop.hpp"

namespace tandem {

/// How much worse the new side is, as a fraction; negative if it is better.
double worsening(const Comparison& row);

struct Step {
  Finding finding = Finding::untestable;
  std::string summary;  ///< The finding and the change, in columns.
  std::string reason;   ///< Why it is untestable.
};

/// How a declared benchmark is built and measured at each commit.
struct CommitSettings {
  std::optional<std::string> variant;  ///< By default the last that it compares.
  std::optional<std::string> config;   ///< By default the first of its CONFIGS.
  JobSettings job;
};

/// Measures one declared benchmark at pairs of commits.
class CommitComparer {
 public:
  CommitComparer(Workshop& workshop, const Plan& plan, const Benchmark& benchmark,
                 const CommitSettings& settings);

  /// Throws Error if it does not build.
  Build build(const std::string& commit);

  /// Throws Error if either commit does not build.
  Results compare(const std::string& old_commit, const std::string& new_commit);

  /// From now on only this row's case and metric count. Needed by everything below.
  void focus_on(const Comparison& row);

  Step judge(const Results& results) const;

  /// Compares and judges. A commit that does not build or run is untestable.
  Step test(const std::string& good, const std::string& commit);

  bool regressed(const Results& results) const;

 private:
  Results measure(Job& job);
  const Comparison* focused_row(const Results& results) const;

  Workshop& workshop_;
  const Plan& plan_;
  Benchmark benchmark_;
  const CommitSettings& settings_;
  std::string config_;
  std::map<std::string, Build> builds_;
  std::uint64_t comparisons_ = 0;
  Comparison focus_;  ///< Its threshold is what divides good from bad.
};

}  // namespace tandem
