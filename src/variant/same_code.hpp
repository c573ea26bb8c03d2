#pragma once

#include "model/command.hpp"

namespace tandem {

/// Whether two files load as the same bytes. Of an ELF file that leaves out the debug information, the symbol
/// table and the build id, which a comment can change; any other file is compared whole.
bool same_code(const fs::path& first, const fs::path& second);

}  // namespace tandem
