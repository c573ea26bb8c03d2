#pragma once

#include "model/command.hpp"

namespace tandem {

/// BOLT's output survives strip only if its new segment takes the place of the GNU_STACK header. Without that
/// header the loader makes stacks executable, or refuses the library. This copies it back from the original,
/// over a NOTE header, which loading does not need. Both files are 64-bit ELF in this machine's byte order.
/// Throws Error.
void restore_stack_header(const fs::path& original, const fs::path& rewritten);

}  // namespace tandem
