#pragma once

#include "model/job.hpp"
#include "variant/build.hpp"

namespace tandem {

void put_first_on_library_path(const fs::path& folder, Environment& environment);

/// Makes a side that runs on this machine load its own libraries, whatever the library path says, and asks
/// the loader whether it will. Adds to its artifacts what else it loads from the variant's trees. Throws
/// Error if one of the project's libraries would come from anywhere else.
void bind_libraries(const Build& build, Side& side);

}  // namespace tandem
