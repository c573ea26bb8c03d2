#pragma once

#include <cstdint>
#include <optional>

#include "model/command.hpp"

namespace tandem {

/// The bytes of code and read-only data in a program or library of any machine: for ELF, the "text" column of
/// size(1). Symbols and debug information do not count. Absent if the file is missing or of no known format.
/// Throws Error for a damaged one.
std::optional<std::uint64_t> code_size(const fs::path& file);

/// Whether two files load as the same bytes. Of a program or library that leaves out the debug information,
/// the symbol table and the build id, which a comment can change; any other file is compared whole.
bool same_code(const fs::path& first, const fs::path& second);

}  // namespace tandem
