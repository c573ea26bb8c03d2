#pragma once

#include <string>
#include <vector>

#include "model/command.hpp"

/// What macOS adds to POSIX. The build takes either macos.cpp or plain.cpp.
namespace tandem::flavour {

/// `own_name` is the first word of this process's command line.
fs::path own_executable(const std::string& own_name);

/// Empty where they cannot be listed.
std::vector<int> children_of(int process);

}  // namespace tandem::flavour
