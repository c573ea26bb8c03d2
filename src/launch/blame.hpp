#pragma once

#include <functional>

#include "sampling/sampler.hpp"

namespace tandem {

/// Launches these selectors on one side. If that works, or there is only one, it adds what became of them to
/// the outcome. Otherwise it returns the failure.
using TryLaunch = std::function<std::optional<Failure>(std::span<const std::string> selectors)>;

/// Launches the selectors. If that fails, it finds out which are to blame and keeps the results of the
/// others. A failure is in the outcome even if OutOfTime ends the search.
void launch_and_blame(Outcome& outcome, std::span<const std::string> selectors, const TryLaunch& try_launch);

}  // namespace tandem
