#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/results.hpp"
#include "text/lines.hpp"

namespace tandem {

/// What has been found in one compiler dump, or in several.
struct DumpScan {
  std::vector<HotBlock> blocks;  ///< At or above the cutoff. The readers leave `dump` empty.
  std::uint64_t measured = 0;    ///< Blocks with a count that comes from a profile, kept or not.
  std::uint64_t guessed = 0;     ///< Blocks with only a static guess.
  std::uint64_t hottest = 0;

  /// Tallies a measured block, and returns whether to keep it.
  bool admit(std::uint64_t count, std::uint64_t cutoff);
};

/// Dumps have no size limit, because they are streamed.
LineReader open_dump(const fs::path& path);

/// The number at the start of the text, if any. Throws Error, naming the reader's line, past 64 bits.
std::optional<std::uint64_t> leading_count(std::string_view text, const LineReader& reader);

/// The number at the start of the text; 0 if there is none.
int leading_number(std::string_view text);

/// A GIMPLE dump with block headers, in the form of GCC 4 or of any later version.
DumpScan scan_gcc_dump(LineReader& dump, std::uint64_t cutoff);

/// Clang's -pgo-view-raw-counts, each module's followed by its IR, in one file or spread over several.
DumpScan scan_llvm_dump(const std::vector<fs::path>& parts, std::uint64_t cutoff);

/// Clang's optimisation record, whose counts are estimates.
DumpScan scan_llvm_remarks(LineReader& record, std::uint64_t cutoff);

/// Starts the line that names a function whose counts Clang has just applied.
inline constexpr std::string_view raw_counts_marker = "pgo-view-raw-counts: ";

}  // namespace tandem
