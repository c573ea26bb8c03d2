#pragma once

#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// Whether a machine that `uname -m` calls so may run the architecture. True if either is unknown.
bool can_run(const std::string& machine, const std::string& architecture);

/// The libraries that the program finds, directly or not, through its search path outside the system's
/// folders, by the names that it asks for.
std::vector<fs::path> own_libraries(const fs::path& program);

}  // namespace tandem
