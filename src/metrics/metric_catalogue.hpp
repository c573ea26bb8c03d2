#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/job.hpp"
#include "model/observation.hpp"

namespace tandem {

/// The metrics that Tandem measures itself, whatever a harness adds.
std::vector<std::string> metric_names();

/// One of those, with its unit. All are better lower.
Metric metric_named(std::string_view name);

bool gates_on(const Job& job, std::string_view metric);

}  // namespace tandem
