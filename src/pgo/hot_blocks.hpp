#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace tandem {

/// The blocks of a build tree that ran at least `cutoff` times, hottest first. Dumps are named relative to
/// `data_dir`.
struct HotBlocks {
  fs::path data_dir;
  std::uint64_t cutoff = 0;
  std::vector<HotBlock> pre_optimized;
  std::vector<HotBlock> optimized;
  std::vector<std::string> notes;  ///< Why a list is empty or lacks locations.
};

/// Reads the GCC and Clang dumps under the folder, on `threads` threads or else on every core, and never
/// writes there. Throws Error, naming the missing flags, if no dump has a measured count.
HotBlocks find_hot_blocks(const fs::path& data_dir, std::uint64_t cutoff, unsigned threads = 0);

/// Whether find_hot_blocks reads a file of this name.
bool is_block_dump(const fs::path& file);

/// The first `top` blocks that are each at another source line, since inlining and unrolling copy a line many
/// times. Blocks without a location are taken only if none has one.
std::vector<HotBlock> hottest_lines(const std::vector<HotBlock>& blocks, std::size_t top);

/// Writes pre_optimized.txt, optimized.txt and hot_blocks.json.
void write_hot_blocks(const HotBlocks& found, const fs::path& output_dir);

/// The top few of each list with their source lines, and the notes, for a terminal.
std::string describe_hot_blocks(const HotBlocks& found, std::size_t top);

}  // namespace tandem
