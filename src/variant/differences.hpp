#pragma once

#include <optional>
#include <string>
#include <vector>

#include "variant/build.hpp"

namespace tandem {

/// Says how the settings of two builds differ, beyond where they are. Absent if they do not.
std::optional<std::string> describe_differences(const Build& first, const Build& second);

/// A warning if the target is compiled without optimisation and the recipe did not ask for that.
std::optional<std::string> warn_if_unoptimised(const Build& build, const std::string& target);

}  // namespace tandem
