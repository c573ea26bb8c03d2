#pragma once

#include <cstdint>
#include <optional>

#include "model/command.hpp"

namespace tandem {

/// The bytes of code and read-only data in an ELF file of any machine: the "text" column of size(1).
/// Symbols and debug information do not count. Absent if the file is missing or is not ELF.
/// Throws Error for a damaged one.
std::optional<std::uint64_t> code_size(const fs::path& file);

}  // namespace tandem
