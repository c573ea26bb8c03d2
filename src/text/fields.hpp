#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

using Fields = std::map<std::string, std::vector<std::string>>;

/// Reads a file that the CMake modules wrote: keyword, value, keyword, value..., each ended by the byte 0x1E,
/// and last the keyword "end". Absent if the file is missing or cut short.
std::optional<Fields> read_fields(const fs::path& path);

}  // namespace tandem
