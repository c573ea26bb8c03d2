#pragma once

#include "measure/survey.hpp"
#include "schedule/circumstances.hpp"

namespace tandem {

/// The cores on which pairs are measured at the same time; fewer than two if they are measured one by one.
/// Throws UsageError if the job asks for several and for one core.
std::vector<int> cores_for_lanes(const Stage& stage);

/// Why no case of this job can run in lockstep, as far as can be told without trying; empty if some may.
std::string why_no_lockstep(const Stage& stage);

/// `solo` is as in Circumstances, and `why_no_agent` comes from `why_no_lockstep` or from the launcher.
Circumstances circumstances_of(const Stage& stage, const Survey& survey, const Launcher& launcher,
                               const Inspection& inspection, bool solo, const std::string& why_no_agent);

}  // namespace tandem
