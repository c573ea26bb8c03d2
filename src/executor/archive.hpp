#pragma once

#include <string_view>

#include "model/command.hpp"

namespace tandem {

/// Extracts a tar archive (ustar, GNU or pax) into `destination`, which is created if need be. Throws Error,
/// with nothing written, if the archive is damaged or cut short, if an entry is neither a plain file nor a
/// folder, or if its name is absolute, climbs with "..", or leads through a link that is already there.
void extract_archive(std::string_view archive, const fs::path& destination);

}  // namespace tandem
