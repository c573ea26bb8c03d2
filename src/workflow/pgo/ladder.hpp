#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "workflow/workshop.hpp"

namespace tandem {

/// What a test does beyond its COMPARE if that sets one PGO variant against a plain build of the same code.
class LadderRun {
 public:
  /// Measures these builds, after `adjust` has had its say on the job.
  using Measure = std::function<Results(std::vector<Build>& builds, const std::function<void(Job&)>& adjust)>;

  /// Everything passed in must outlive it.
  LadderRun(Workshop& workshop, const Plan& plan, const Benchmark& benchmark, const std::string& config);

  /// Measures the builds, more finely if they make a ladder. For a BOLT variant, also builds it without BOLT,
  /// and measures that against both.
  Results measure(std::vector<Build>& builds, const Measure& measure) const;

 private:
  /// The PGO variant's place among the builds.
  std::optional<std::size_t> top_of(const std::vector<Build>& builds) const;

  Workshop& workshop_;
  const Plan& plan_;
  const Benchmark& benchmark_;
  const std::string& config_;
};

}  // namespace tandem
