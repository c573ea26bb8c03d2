// Compiled alone: Boost.JSON is slow to compile.
#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <ostream>
#include <set>

#include "pgo/dump.hpp"
#include "pgo/hot_blocks.hpp"
#include "process/files.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

std::string one_line(std::string_view text) {
  std::string line = valid_utf8(text);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' '; }, ' ');
  return line;
}

std::string or_unknown(const std::string& text) { return text.empty() ? "?" : text; }

std::string location_of(const HotBlock& block) {
  return block.line > 0 ? fmt::format("{}:{}", or_unknown(block.file), block.line) : "?";
}

void write_text(std::ostream& out, const std::vector<HotBlock>& blocks) {
  for (const auto& block : blocks) {
    out << one_line(fmt::format("{}: {}: {}: {}: {}: {}{}", block.count, block.dump,
                                or_unknown(block.function), or_unknown(block.block), location_of(block),
                                block.statement, block.estimated ? " (estimated)" : ""))
        << '\n';
  }
}

std::string json_text(const std::string& text) {
  return text.empty() ? "null" : boost::json::serialize(boost::json::string_view(valid_utf8(text)));
}

/// The list can have millions of entries, so it is streamed and never held as a document.
void stream_blocks(std::ostream& out, const std::vector<HotBlock>& blocks) {
  const char* separator = "\n  ";
  for (const auto& block : blocks) {
    out << separator
        << fmt::format(R"({{"count": {}, "estimated": {}, "dump": {}, "function": {}, "block": {}, )"
                       R"("file": {}, "line": {}, "statement": {}}})",
                       block.count, block.estimated, json_text(block.dump), json_text(block.function),
                       json_text(block.block), json_text(block.file),
                       block.line > 0 ? std::to_string(block.line) : "null", json_text(block.statement));
    separator = ",\n  ";
  }
}

/// A relative path starts where the compiler ran, which is at or above the dump.
std::optional<fs::path> find_source(const HotBlock& block, const fs::path& data_dir) {
  std::error_code missing;
  for (auto folder = fs::absolute(data_dir / block.dump); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::is_regular_file(folder / block.file, missing)) {
      return folder / block.file;
    }
  }
  return fs::is_regular_file(block.file, missing) ? std::optional<fs::path>(block.file) : std::nullopt;
}

/// Falls back on the compiler's statement where the source cannot be read.
std::string source_line(const HotBlock& block, const fs::path& data_dir) {
  try {
    if (const auto source = find_source(block, data_dir)) {
      LineReader reader(*source);
      while (const auto line = reader.next()) {
        if (reader.line_number() == static_cast<std::size_t>(block.line)) {
          return std::string(trimmed(*line));
        }
      }
    }
  } catch (const Error&) {
    return block.statement;
  }
  return block.statement;
}

std::string describe_top(std::string_view stage, const std::vector<HotBlock>& blocks, const HotBlocks& found,
                         std::size_t top) {
  if (blocks.empty()) {
    return {};
  }
  constexpr std::size_t longest_line = 100;
  auto text = fmt::format("Blocks {} optimisation with a count of {} or more: {}\n", stage, found.cutoff,
                          blocks.size());
  const auto width = std::to_string(blocks[0].count).size() + 3;
  for (const auto& block : hottest_lines(blocks, top)) {
    const auto heading = fmt::format("{:>{}}  {}  {}{}", block.count, width, or_unknown(block.function),
                                     location_of(block), block.estimated ? "  (estimated)" : "");
    text += fmt::format("{}\n{:{}}    {}\n", one_line(heading), "", width,
                        one_line(source_line(block, found.data_dir).substr(0, longest_line)));
  }
  return text;
}

}  // namespace

std::vector<HotBlock> hottest_lines(const std::vector<HotBlock>& blocks, std::size_t top) {
  const bool any_located = std::ranges::any_of(blocks, [](const HotBlock& block) { return block.line > 0; });
  std::vector<HotBlock> chosen;
  std::set<std::string> places;
  for (auto block = blocks.begin(); block != blocks.end() && chosen.size() < top; ++block) {
    if (!any_located || (block->line > 0 && places.insert(location_of(*block)).second)) {
      chosen.push_back(*block);
    }
  }
  return chosen;
}

void write_hot_blocks(const HotBlocks& found, const fs::path& output_dir) {
  write_atomically(output_dir / "pre_optimized.txt",
                   [&](std::ostream& out) { write_text(out, found.pre_optimized); });
  write_atomically(output_dir / "optimized.txt",
                   [&](std::ostream& out) { write_text(out, found.optimized); });
  write_atomically(output_dir / "hot_blocks.json", [&](std::ostream& out) {
    out << R"({"format": "tandem-hot-blocks", "version": 1, "cutoff": )" << found.cutoff;
    out << ",\n \"pre_optimized\": [";
    stream_blocks(out, found.pre_optimized);
    out << "],\n \"optimized\": [";
    stream_blocks(out, found.optimized);
    out << "]}\n";
  });
}

std::string describe_hot_blocks(const HotBlocks& found, std::size_t top) {
  auto text = describe_top("before", found.pre_optimized, found, top) +
              describe_top("after", found.optimized, found, top);
  for (const auto& note : found.notes) {
    text += fmt::format("note: {}\n", note);
  }
  return text;
}

}  // namespace tandem
