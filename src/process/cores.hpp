#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/command.hpp"

namespace tandem {

// `root` is where /sys is found.

/// One of these processors for each physical core, and no more than a container's quota keeps busy.
std::vector<int> separate_cores(const std::vector<int>& allowed, const fs::path& root = "/");

/// The size of the last-level cache, which the cores share.
std::optional<std::int64_t> shared_cache_bytes(const fs::path& root = "/");

}  // namespace tandem
