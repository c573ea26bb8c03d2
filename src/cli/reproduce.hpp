#pragma once

#include "model/job.hpp"

namespace tandem {

/// Gives each regressed, inconclusive or broken gate a `tandem compare` command that repeats just that row.
void add_reproduce_commands(const Job& job, Results& results);

}  // namespace tandem
