#include <algorithm>

#include "pgo/dump.hpp"
#include "text/function_names.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

struct GimpleLocation {
  std::string_view file;
  int line = 0;
  std::size_t length = 0;  ///< With the brackets.
};

/// Reads "[a.cpp:14:10]", "[a.cpp:14:10 discrim 1]", "[a.cc : 92:28]", "[a.cc : 92]" or "[0:0]" at the start.
std::optional<GimpleLocation> gimple_location(std::string_view text) {
  if (!text.starts_with('[')) {
    return std::nullopt;
  }
  // A path may hold colons and balanced brackets, so find the bracket that closes and read backwards.
  std::size_t close = 1;
  for (int depth = 1; close < text.size(); ++close) {
    depth += static_cast<int>(text[close] == '[') - static_cast<int>(text[close] == ']');
    if (depth == 0) {
      break;
    }
  }
  std::string_view rest = text.substr(1, close - 1);
  rest = rest.substr(0, rest.rfind(" discrim "));
  std::optional<int> line;
  for (int numbers = 0; numbers < 2; ++numbers) {
    const auto colon = rest.rfind(':');
    const auto digits = trimmed(rest.substr(colon + 1));
    if (colon == std::string_view::npos || digits.empty() || !std::ranges::all_of(digits, is_digit)) {
      break;
    }
    line = leading_number(digits);
    rest = rest.substr(0, colon);
  }
  if (!line || close == text.size()) {
    return std::nullopt;
  }
  return GimpleLocation{trimmed(rest), *line, close + 1};
}

/// GCC also locates single operands, which makes a statement hard to read.
std::string without_locations(std::string_view statement) {
  std::string plain;
  for (auto at = statement.find('['); at != std::string_view::npos; at = statement.find('[')) {
    const auto location = gimple_location(statement.substr(at));
    plain += statement.substr(0, location ? at : at + 1);
    statement.remove_prefix(at + (location ? location->length : 1));
    if (location && statement.starts_with(' ')) {
      statement.remove_prefix(1);
    }
  }
  return plain += statement;
}

class GccDumpScanner {
 public:
  GccDumpScanner(LineReader& dump, std::uint64_t cutoff) : dump_(dump), cutoff_(cutoff) {}

  DumpScan scan() {
    while (const auto line = dump_.next()) {
      const auto indent = line->find_first_not_of(" \t");
      if (indent != std::string_view::npos) {
        take(line->substr(indent), indent > 0);
      }
    }
    return std::move(scan_);
  }

 private:
  /// How well the last block kept is described so far; a better statement replaces a worse one.
  enum class Described { not_at_all, by_debug_note, without_location, fully };

  void take(std::string_view text, bool indented) {
    if (text[0] == ';') {
      take_comment(text);
    } else if (text[0] == '#') {
      if (text.starts_with("# BLOCK ")) {
        start_block(text.substr(8), " count:");
      }
    } else if (indented || text[0] == '[') {
      if (described_ != Described::fully) {
        describe(text);
      }
    } else if (text[0] == '{' && trimmed(text) == "{") {
      // A .profile dump prints each function's measured copy without a ";; Function" line.
      start_function(last_unindented_);
    } else if (text[0] == '}') {
      described_ = Described::fully;
    } else {
      last_unindented_ = text;
    }
  }

  void take_comment(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of("; "), text.size()));
    if (text.starts_with("basic block ")) {
      start_block(text.substr(12), ", count ");
    } else if (text.starts_with("Function ")) {
      start_function(text.substr(9, text.find(" (") - 9));
      last_unindented_ = signature_;
    } else if (described_ == Described::not_at_all) {
      take_starting_line(text);
    }
  }

  void take_starting_line(std::string_view text) {
    if (const auto line = text_after(text, "starting at line ")) {
      scan_.blocks.back().line = leading_number(*line);
    }
  }

  void start_function(std::string_view signature) {
    signature_ = signature;
    function_.clear();
    function_ran_ = false;
    described_ = Described::fully;
  }

  void start_block(std::string_view header, std::string_view count_marker) {
    described_ = Described::fully;
    const auto text = text_after(header, count_marker);
    const auto count = text ? leading_count(*text, dump_) : std::nullopt;
    if (!text || !count) {
      return;
    }
    // Before GCC 8 a count has no quality, and is printed only if measured.
    const auto quality = text->substr(std::min(text->find_first_not_of("0123456789"), text->size()));
    const bool sampled = quality.starts_with(" (auto FDO");
    const bool measured = !quality.starts_with(" (") || quality.starts_with(" (precise") ||
                          quality.starts_with(" (adjusted") || sampled;
    // Even without a profile, GCC calls the zero of an unreachable block precise.
    function_ran_ = function_ran_ || (measured && *count > 0);
    if (!measured || !function_ran_) {
      ++scan_.guessed;
    } else if (scan_.admit(*count, cutoff_)) {
      if (function_.empty()) {
        function_ = name_in_signature(signature_);
      }
      scan_.blocks.push_back({.count = *count,
                              .estimated = sampled,
                              .function = function_,
                              .block = "bb " + std::to_string(leading_number(header))});
      described_ = Described::not_at_all;
      take_starting_line(header);
    }
  }

  void describe(std::string_view text) {
    const auto location = gimple_location(text);
    const auto statement = trimmed(text.substr(location ? location->length : 0));
    const bool located = location && location->line > 0;
    const bool note = statement.starts_with('#') || statement.starts_with("//");
    const bool label = statement.ends_with(':') || statement.ends_with(">:;");
    if (statement.empty() || label || (note && !located)) {
      return;
    }
    const auto quality =
        note ? Described::by_debug_note : (located ? Described::fully : Described::without_location);
    if (quality > described_) {
      described_ = quality;
      HotBlock& block = scan_.blocks.back();
      block.statement = without_locations(statement);
      if (located) {
        block.file = location->file;
        block.line = location->line;
      }
    }
  }

  LineReader& dump_;
  std::uint64_t cutoff_;
  DumpScan scan_;
  std::string last_unindented_;
  std::string signature_;
  std::string function_;
  bool function_ran_ = false;
  Described described_ = Described::fully;
};

}  // namespace

DumpScan scan_gcc_dump(LineReader& dump, std::uint64_t cutoff) { return GccDumpScanner(dump, cutoff).scan(); }

}  // namespace tandem
