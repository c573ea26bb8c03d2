#pragma once

#include <set>

#include "model/command.hpp"

namespace tandem {

/// The functions whose labels the loader writes into tables, as for an interpreter's computed goto. BOLT
/// cannot move them. A part that the compiler has split off goes by its function's name.
std::set<std::string> functions_with_labels(const fs::path& file);

/// BOLT's output survives strip only if its new segment takes the place of the GNU_STACK header. Without that
/// header the loader makes stacks executable, or refuses the library. This copies it back from the original,
/// over a NOTE header, which loading does not need. Both files are 64-bit ELF in this machine's byte order.
/// Throws Error.
void restore_stack_header(const fs::path& original, const fs::path& rewritten);

}  // namespace tandem
