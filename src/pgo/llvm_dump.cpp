#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_map>

#include "pgo/dump.hpp"
#include "text/function_names.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// A name at the start of the text: up to `end`, or in quotes with \XX escapes.
std::string ir_name(std::string_view text, char end) {
  if (!text.starts_with('"')) {
    return std::string(text.substr(0, text.find(end)));
  }
  text = text.substr(1, text.find('"', 1) - 1);
  std::string name;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (byte == '\\' && text.substr(i + 1).starts_with('\\')) {
      ++i;
    } else if (byte == '\\' && i + 2 < text.size()) {
      std::from_chars(text.data() + i + 1, text.data() + i + 3, byte, 16);
      i += 2;
    }
    name += static_cast<char>(byte);
  }
  return name;
}

std::optional<int> ir_number_after(std::string_view text, std::string_view marker) {
  const auto rest = text_after(text, marker);
  return rest ? std::optional(leading_number(*rest)) : std::nullopt;
}

bool is_ir_bookkeeping(std::string_view instruction) {
  return instruction.starts_with('#') || contains(instruction, " = phi ") ||
         contains(instruction, "@llvm.dbg.") || contains(instruction, "@llvm.lifetime.");
}

/// Joins counts to instructions by function and label, then instructions to files through the metadata.
class LlvmDumpScanner {
 public:
  explicit LlvmDumpScanner(std::uint64_t cutoff) : cutoff_(cutoff) {}

  void read(LineReader& dump) {
    while (const auto line = dump.next()) {
      if (line->starts_with(raw_counts_marker)) {
        if (in_ir_) {
          end_module();
        }
        symbol_ = trimmed(line->substr(raw_counts_marker.size()));
      } else if (line->starts_with("  BB: ")) {
        take_count(line->substr(6), dump);
      } else if (line->starts_with("; ModuleID")) {
        if (in_ir_) {
          end_module();
        }
        in_ir_ = true;
      } else if (in_ir_ && !wanted_.empty() && !line->empty()) {
        take_ir(*line);
      }
    }
  }

  DumpScan finish() {
    end_module();
    return std::move(scan_);
  }

 private:
  using Labels = std::map<std::string, std::size_t>;  ///< To places in `scan_.blocks`.

  struct Location {
    int line = 0;
    int scope = -1;
  };

  /// "for.body  Index=3  Count=300"
  void take_count(std::string_view text, const LineReader& dump) {
    std::string label(text.substr(0, text.find("  Index=")));
    const auto digits = text_after(text, "  Count=");
    const auto count = digits ? leading_count(*digits, dump) : std::nullopt;
    if (!count || label == "FakeNode" || !scan_.admit(*count, cutoff_)) {
      return;
    }
    if (label.empty()) {
      label = "index " + std::to_string(ir_number_after(text, "Index=").value_or(0));
    }
    wanted_[symbol_][label] = scan_.blocks.size();
    scan_.blocks.push_back({.count = *count, .function = name_of_symbol(symbol_), .block = label});
  }

  void take_ir(std::string_view line) {
    if (line[0] == ' ') {
      if (block_) {
        take_instruction(trimmed(line), *block_);
      }
    } else if (line[0] == '!') {
      take_metadata(line);
    } else if (line.starts_with("define ")) {
      const auto found = wanted_.find(ir_name(text_after(line, " @").value_or(""), '('));
      labels_ = found == wanted_.end() ? nullptr : &found->second;
      block_.reset();
    } else if (line[0] == '}') {
      labels_ = nullptr;
      block_.reset();
    } else if (labels_ != nullptr) {
      const auto found = labels_->find(ir_name(line, ':'));
      block_ = found == labels_->end() ? std::nullopt : std::optional(found->second);
    }
  }

  void take_instruction(std::string_view instruction, std::size_t block) {
    if (is_ir_bookkeeping(instruction)) {
      return;
    }
    const auto location = ir_number_after(instruction, ", !dbg !");
    auto& statement = scan_.blocks[block].statement;
    if (location || statement.empty()) {
      statement = instruction.substr(0, instruction.find(", !"));
    }
    if (location) {
      located_.emplace_back(block, *location);
      locations_.try_emplace(*location);
      block_.reset();
    }
  }

  void take_metadata(std::string_view line) {
    const int id = leading_number(line.substr(1));
    const auto node = text_after(line.substr(0, 48), "!DI").value_or("");
    if (node.starts_with("Location(")) {
      if (const auto found = locations_.find(id); found != locations_.end()) {
        found->second = {ir_number_after(line, "line: ").value_or(0),
                         ir_number_after(line, "scope: !").value_or(-1)};
      }
    } else if (node.starts_with("File(")) {
      const fs::path directory = ir_name(text_after(line, "directory: ").value_or(""), ',');
      const auto name = ir_name(text_after(line, "filename: ").value_or(""), ',');
      files_[id] = (directory / name).lexically_normal().generic_string();
    } else if (node.starts_with("Subprogram(") || node.starts_with("LexicalBlock")) {
      scope_files_[id] = ir_number_after(line, " file: !").value_or(-1);
    }
  }

  void end_module() {
    for (const auto& [block, id] : located_) {
      const Location location = locations_[id];
      if (location.line > 0) {
        scan_.blocks[block].line = location.line;
        scan_.blocks[block].file = files_[scope_files_[location.scope]];
      }
    }
    in_ir_ = false;
    labels_ = nullptr;
    block_.reset();
    wanted_.clear();
    located_.clear();
    locations_.clear();
    scope_files_.clear();
    files_.clear();
  }

  std::uint64_t cutoff_;
  DumpScan scan_;
  std::string symbol_;
  bool in_ir_ = false;
  std::map<std::string, Labels> wanted_;
  const Labels* labels_ = nullptr;
  std::optional<std::size_t> block_;  ///< Still waiting for an instruction with a location.
  std::vector<std::pair<std::size_t, int>> located_;
  std::unordered_map<int, Location> locations_;
  std::unordered_map<int, int> scope_files_;
  std::unordered_map<int, std::string> files_;
};

}  // namespace

DumpScan scan_llvm_dump(const std::vector<fs::path>& parts, std::uint64_t cutoff) {
  LlvmDumpScanner scanner(cutoff);
  for (const auto& part : parts) {
    auto dump = open_dump(part);
    scanner.read(dump);
  }
  return scanner.finish();
}

}  // namespace tandem
