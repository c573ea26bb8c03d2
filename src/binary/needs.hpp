#pragma once

#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// Whether a machine that `uname -m` calls so may run the architecture. True if either is unknown.
bool can_run(const std::string& machine, const std::string& architecture);

/// "libz" for libz.so.1.2, libz.1.2.dylib and libz.dll; empty for anything but a shared library.
std::string library_stem(const fs::path& file);

bool is_static_library(const fs::path& file);

/// The libraries that the program finds, directly or not, through its search path outside the system's
/// folders, by the names that it asks for.
std::vector<fs::path> own_libraries(const fs::path& program);

}  // namespace tandem
