// The record is YAML, but LLVM writes one fixed layout, and a general parser would be many times slower.
#include "pgo/dump.hpp"
#include "text/function_names.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

std::string yaml_scalar(std::string_view text) {
  text = trimmed(text);
  if (text.size() < 2 || (text[0] != '\'' && text[0] != '"')) {
    return std::string(text);
  }
  const char escape = text[0] == '"' ? '\\' : '\'';
  std::string value;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    i += text[i] == escape ? 1 : 0;
    value += text[i];
  }
  return value;
}

/// One remark's fields, as written.
struct Remark {
  bool instruction_mix = false;
  bool kept = false;
  bool in_location = false;
  std::string location;
  std::string function;
  int instructions = 0;

  /// Keeps the strings' memory for the next remark.
  void clear() {
    instruction_mix = kept = in_location = false;
    location.clear();
    instructions = 0;
  }
};

HotBlock remark_block(const Remark& remark, std::uint64_t count) {
  HotBlock block{.count = count, .estimated = true, .function = name_of_symbol(yaml_scalar(remark.function))};
  // "{ File: a.cpp, Line: 14, Column: 8 }"
  const auto fields = text_after(remark.location, "File: ").value_or("");
  const auto line = fields.rfind("Line: ");
  if (line != std::string_view::npos && leading_number(fields.substr(line + 6)) > 0) {
    block.line = leading_number(fields.substr(line + 6));
    block.file =
        fs::path(yaml_scalar(fields.substr(0, fields.rfind(',', line)))).lexically_normal().generic_string();
  }
  return block;
}

void take_remark_argument(std::string_view line, Remark& remark, HotBlock& block) {
  if (line.starts_with("  - BasicBlock:")) {
    block.block = yaml_scalar(line.substr(15));
  } else if (line.starts_with("  - INST_")) {
    remark.instructions += leading_number(yaml_scalar(line.substr(line.rfind(':') + 1)));
    block.statement = "machine instructions: " + std::to_string(remark.instructions);
  }
}

}  // namespace

DumpScan scan_llvm_remarks(LineReader& record, std::uint64_t cutoff) {
  DumpScan scan;
  Remark remark;
  while (const auto line = record.next()) {
    if (line->starts_with(' ')) {
      if (remark.in_location) {
        remark.location += *line;  // LLVM wraps the location after a long path.
      } else if (remark.kept) {
        take_remark_argument(*line, remark, scan.blocks.back());
      }
      continue;
    }
    remark.in_location = line->starts_with("DebugLoc:");
    if (remark.in_location) {
      remark.location = *line;
    } else if (line->starts_with("--- ")) {
      remark.clear();
    } else if (line->starts_with("Name:")) {
      remark.instruction_mix = trimmed(line->substr(5)) == "InstructionMix";
    } else if (line->starts_with("Function:")) {
      remark.function = line->substr(9);
    } else if (remark.instruction_mix && line->starts_with("Hotness:")) {
      const auto count = leading_count(trimmed(line->substr(8)), record);
      if (count && scan.admit(*count, cutoff)) {
        remark.kept = true;
        scan.blocks.push_back(remark_block(remark, *count));
      }
    }
  }
  return scan;
}

}  // namespace tandem
