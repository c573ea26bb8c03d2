#pragma once

#include <cstdint>
#include <set>

#include "model/command.hpp"
#include "profile/costs.hpp"

namespace tandem {

/// The lines from which this code was compiled, with those of what was inlined into it. None without debug
/// information or addr2line.
std::set<SourceLine> source_lines(const fs::path& program, std::uint64_t address, std::uint64_t size);

}  // namespace tandem
