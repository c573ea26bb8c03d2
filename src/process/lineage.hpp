#pragma once

#include <string>

namespace tandem {

/// Names the nearest ancestor process that runs the program, or else the parent. No other process, before or
/// after, gets the same name.
std::string ancestor_identity(const std::string& program);

/// Whether the process that `ancestor_identity` named is still there.
bool is_still_running(const std::string& identity);

}  // namespace tandem
