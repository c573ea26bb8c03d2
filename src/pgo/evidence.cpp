#include "pgo/evidence.hpp"

#include <ostream>
#include <set>

#include "pgo/dump.hpp"
#include "pgo/hot_blocks.hpp"
#include "pgo/toolchain.hpp"
#include "process/files.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr const char* evidence_extension = ".tandem-evidence";

/// " count:280 (precise) first_run:33 body hot"
bool has_measured_count(std::string_view flags) {
  return (contains(flags, " (precise") || contains(flags, " (adjusted")) && !flags.starts_with(" count:0 ");
}

}  // namespace

Evidence read_gcc_evidence(const fs::path& source, const fs::path& dump, bool profiled) {
  Evidence evidence{source};
  if (!fs::exists(dump)) {  // A file without functions has none.
    return evidence;
  }
  std::set<std::string> unmatched;
  std::string symbol;
  bool in_table = false;
  bool local = false;
  auto reader = open_dump(dump);
  while (const auto line = reader.next()) {
    if (line->starts_with(";; Function ")) {
      const auto head = line->substr(0, line->rfind(", funcdef_no="));
      symbol = head.substr(head.rfind('(') + 1);
    } else if (line->starts_with(" Profile feedback for function is not available")) {
      unmatched.insert(symbol);
    } else if (line->starts_with("Symbol table:")) {
      in_table = true;
    } else if (in_table && !line->starts_with(' ')) {
      symbol = line->substr(0, line->find('/'));  // "main/8 (int main())"
    } else if (line->starts_with("  Visibility:")) {
      local = !contains(*line, " public");
    } else if (line->starts_with("  Function flags:") && contains(*line, " body")) {
      const auto without_counts =
          profiled && unmatched.contains(symbol) ? ProfileUse::stale : ProfileUse::untrained;
      evidence.functions.push_back(
          {local ? source.filename().generic_string() + ":" + symbol : symbol,
           has_measured_count(line->substr(17)) ? ProfileUse::applied : without_counts});
    }
  }
  return evidence;
}

Evidence read_clang_evidence(const fs::path& source, const fs::path& printed) {
  Evidence evidence{source};
  const auto add = [&](std::string_view rest, ProfileUse use) {
    const auto end = std::min({rest.find(" Hash: "), rest.find(" Hash = "), rest.find(" [-W")});
    evidence.functions.push_back({std::string(rest.substr(0, end)), use});
  };
  auto reader = open_dump(printed);
  while (const auto line = reader.next()) {
    if (line->starts_with("Dump Function ")) {
      add(line->substr(14), ProfileUse::applied);
    } else if (!contains(*line, "warning: ")) {
      continue;
    } else if (const auto changed = text_after(*line, "(hash mismatch) ")) {
      add(*changed, ProfileUse::stale);
    } else if (const auto counters = text_after(*line, "Inconsistent number of counts in ")) {
      add(counters->substr(0, counters->find(':')), ProfileUse::stale);
    } else if (const auto missing = text_after(*line, "o profile data available for function ")) {
      add(*missing, ProfileUse::untrained);
    }
  }
  return evidence;
}

void save_evidence(const Evidence& evidence, const fs::path& object) {
  write_atomically(object.generic_string() + evidence_extension, [&](std::ostream& out) {
    out << evidence.source.generic_string() << '\n' << modification_stamp(evidence.source) << '\n';
    for (const auto& function : evidence.functions) {
      out << static_cast<char>(function.use) << function.key << '\n';
    }
  });
}

std::vector<fs::path> evidence_files(const fs::path& tree) { return files_under(tree, evidence_extension); }

std::vector<Evidence> load_evidence(const fs::path& tree) {
  std::vector<Evidence> all;
  for (const auto& file : evidence_files(tree)) {
    LineReader reader(file);
    Evidence evidence{reader.next().value_or("")};
    if (reader.next() != modification_stamp(evidence.source)) {
      continue;
    }
    for (auto line = reader.next(); line && !line->empty(); line = reader.next()) {
      evidence.functions.push_back({std::string(line->substr(1)), static_cast<ProfileUse>(line->front())});
    }
    all.push_back(std::move(evidence));
  }
  return all;
}

void discard_profiled_objects(const fs::path& tree) {
  for (const auto& file : files_under(tree)) {
    // A fetched dependency may have sources of its own with a dump's extension.
    const auto name = file.lexically_relative(tree).generic_string();
    const bool ours =
        contains(name, "CMakeFiles/") || contains(name, ".ltrans") || contains(name, ".opt.ld.");
    if (file.extension() == evidence_extension) {
      fs::remove(fs::path(file).replace_extension());
      fs::remove(file);
    } else if (ours && is_block_dump(file)) {
      fs::remove(file);
    }
  }
}

}  // namespace tandem
