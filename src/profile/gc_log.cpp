#include "profile/gc_log.hpp"

#include <cstdint>
#include <set>

#include "text/lines.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr double ns_per_ms = 1e6;

/// No runtime writes a longer line. The program's unfinished line may come before it.
constexpr std::size_t longest_gc_line = 1024;

/// Rows such as "[ main , Scavenge( new space), 3, 0.20, 1.4, ..., ]". Only the first five cells are the same
/// in every version of the VM: isolate, kind and cause, number, start in seconds, pause in milliseconds.
class DartLog {
 public:
  /// Returns whether the line was the VM's.
  bool read(std::string_view line, GcSummary& summary) const {
    if (contains(line, "GC isolate") || contains(line, ": hard_threshold=")) {
      return true;
    }
    const auto row = line.ends_with(']') ? row_.captures(line) : std::nullopt;
    if (!row) {
      return false;
    }
    ++summary.collections[std::string((*row)[1]) + " (" + std::string(trimmed((*row)[2])) + ")"];
    summary.pause_ns += parse_number((*row)[3]).value_or(0) * ns_per_ms;
    return true;
  }

 private:
  Regex row_{R"(\[ [^\[]*?, *([A-Za-z]+)\(([-\w ]+)\), *\d+, *\d+[.,]\d+, *(\d+[.,]\d+),)"};
};

/// Lines such as "[gc] GC(3) Pause Young (Normal) (G1 Evacuation Pause) 48M->9M(256M) 3.210ms", under any
/// decorations. One numbered collection can hold several pauses, and the numbers come out of order.
class JvmLog {
 public:
  /// Returns whether the line was the JVM's.
  bool read(std::string_view line, GcSummary& summary) {
    if (contains(line, "Using ") && start_.search(line)) {
      finish(summary);
      return true;
    }
    if (const auto trigger = contains(line, "Trigger") ? trigger_.captures(line) : std::nullopt) {
      cause_ = std::string((*trigger)[1]).append((*trigger)[2]);
      return false;
    }
    const auto event = contains(line, "GC(") ? event_.captures(line) : std::nullopt;
    const auto number = event ? parse_count((*event)[1]) : std::nullopt;
    if (!event || !number) {
      return false;
    }
    const std::string_view message = (*event)[2];
    if (const auto pause = pause_.captures(message)) {
      // A JVM that was already told to log prints each line twice.
      if (seen_.emplace(*number, (*event)[0]).second) {
        read_pause(*number, (*pause)[1], parse_number((*pause)[2]).value_or(0) * ns_per_ms, summary);
      }
    } else if (const auto cycle = cycle_.captures(message)) {
      kinds_[*number] = valid_utf8((*cycle)[1]);
    }
    return true;
  }

  /// Ends one JVM's log; the next numbers its collections from zero again.
  void finish(GcSummary& summary) {
    for (const auto& [number, kind] : kinds_) {
      ++summary.collections[kind];
    }
    kinds_.clear();
    seen_.clear();
    cause_.clear();
    last_full_.reset();
  }

 private:
  struct FullPause {
    std::int64_t number = 0;
    double ns = 0;
  };

  void read_pause(std::int64_t number, std::string_view name, double ns, GcSummary& summary) {
    // Serial logs a young collection that turned into a full one after it, with the full one's time included.
    if (last_full_ && name.starts_with("Young") && last_full_->number == number + 1 && ns >= last_full_->ns) {
      ns -= last_full_->ns;
    }
    last_full_ = name.starts_with("Full") ? std::optional(FullPause{number, ns}) : std::nullopt;
    summary.pause_ns += ns;
    if (whole_collection_.search(name)) {
      kinds_[number] = valid_utf8(name);
    } else {
      kinds_.try_emplace(number, cause_.empty() ? "Concurrent cycle" : "Concurrent cycle (" + cause_ + ")");
    }
  }

  Regex start_{R"((?:^|\] )Using (?:Serial|Parallel|G1|Shenandoah|The Z Garbage|Concurrent Mark|Epsilon))"};
  /// Shenandoah gives the cause on a line of its own, in words that go on into figures.
  Regex trigger_{R"(\] Trigger(?: \(\w+\))?: ([A-Za-z]+(?: [A-Za-z]+)*)(?: \(\d+[BKMG]\)((?: [a-z]+)+))?)"};
  Regex event_{R"(GC\((\d+)\) (?:[YyO]: )?(.*))"};
  Regex pause_{R"(^Pause (.*?)(?: \d+[BKMG]->\S+)? (\d+[.,]\d+)ms$)"};
  Regex cycle_{R"(^((?:Garbage|Major|Minor) Collection \(.*\)) \d+M\()"};
  Regex whole_collection_{"^(?:Young|Mixed|Full|Initial Mark|Degenerated)"};

  std::map<std::int64_t, std::string> kinds_;
  std::set<std::pair<std::int64_t, std::string>> seen_;
  std::string cause_;
  std::optional<FullPause> last_full_;
};

}  // namespace

int GcSummary::count() const {
  int total = 0;
  for (const auto& [kind, number] : collections) {
    total += number;
  }
  return total;
}

std::optional<GcSummary> read_gc_log(const fs::path& log) {
  GcSummary summary;
  const DartLog dart;
  JvmLog jvm;
  bool logging = false;
  LineReader lines(log, "the GC log");
  while (const auto whole_line = lines.next()) {
    std::string_view line = trimmed(*whole_line);
    line.remove_prefix(line.size() - std::min(line.size(), longest_gc_line));
    if (dart.read(line, summary) || jvm.read(line, summary)) {
      logging = true;
    }
  }
  jvm.finish(summary);
  return logging ? std::optional(std::move(summary)) : std::nullopt;
}

}  // namespace tandem
