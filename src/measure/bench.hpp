#pragma once

#include <memory>
#include <vector>

#include "measure/budget.hpp"
#include "measure/gating.hpp"
#include "measure/measure.hpp"
#include "measure/runner.hpp"

namespace tandem {

/// One job while it is being measured.
struct Bench {
  const Job& job;
  Executor& executor;
  OnProgress on_progress;
  Budget budget;
  Gating gating;
  /// One for each side. Null where nothing needs to run: an absent side, or the first if all are identical.
  std::vector<std::unique_ptr<Runner>> runners;
  Traits traits;
  Seconds startup{};      ///< Of a launch that runs no case.
  Seconds sample_time{};  ///< What quick rounds first ask of a harness with short samples.
  std::vector<Subject> subjects;
  std::vector<std::string> notes;

  /// The sides that a round of this case runs: the first, and those still to be compared with it. Or none.
  std::vector<std::size_t> live_sides(const Subject& subject) const {
    std::vector<std::size_t> live;
    for (std::size_t side = 0; side < job.sides.size(); ++side) {
      if (subject.sides[side].presence == Presence::present && (side == 0 || !job.sides[side].identical)) {
        live.push_back(side);
      }
    }
    return live.size() > 1 && live[0] == 0 ? live : std::vector<std::size_t>();
  }
};

}  // namespace tandem
