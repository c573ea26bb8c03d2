#include "model/results.hpp"

#include <algorithm>
#include <array>

namespace tandem {

std::string_view to_string(Verdict verdict) {
  static constexpr std::array<std::string_view, 8> names{"regressed", "improved", "unchanged", "inconclusive",
                                                         "added",     "removed",  "skipped",   "error"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view to_string(View view) {
  static constexpr std::array<std::string_view, 4> names{"plain", "ranking", "scan", "history"};
  return names.at(static_cast<std::size_t>(view));
}

bool is_move(Verdict verdict) { return verdict == Verdict::regressed || verdict == Verdict::improved; }

void note_once(std::vector<std::string>& notes, const std::string& note) {
  if (!note.empty() && std::ranges::find(notes, note) == notes.end()) {
    notes.push_back(note);
  }
}

void decide_failure(Comparison& comparison, const Policy& policy, bool uncompared) {
  if (uncompared || comparison.verdict == Verdict::error) {
    comparison.fails = !comparison.accepted && (!uncompared || policy.fail_uncompared);
    return;
  }
  const bool bad = comparison.verdict == Verdict::regressed ||
                   (comparison.verdict == Verdict::inconclusive && policy.fail_inconclusive);
  comparison.fails = bad && comparison.gated && !comparison.accepted && !policy.report_only;
}

bool has_compared(const Results& results) {
  return std::ranges::any_of(results.comparisons, [](const Comparison& row) {
    return row.gated &&
           (has_moved(row) || row.verdict == Verdict::unchanged || row.verdict == Verdict::inconclusive);
  });
}

bool is_history(const Results& results) {
  return results.benchmarks.size() == 1 && results.benchmarks.front().view == View::history;
}

bool was_interrupted(const Results& results) {
  return results.unfinished || std::ranges::any_of(results.benchmarks, &BenchmarkRun::interrupted);
}

bool is_empty_shard(const Results& results) {
  std::map<std::string_view, int> shards;
  const auto is_part = [&](const BenchmarkRun& run) {
    return !run.interrupted && ++shards[run.name] < run.policy.shard.count;
  };
  return results.comparisons.empty() && !results.unfinished && !results.benchmarks.empty() &&
         std::all_of(results.benchmarks.begin(), results.benchmarks.end(), is_part);
}

ExitStatus exit_status(const Results& results) {
  if (is_empty_shard(results)) {
    return ExitStatus::passed;
  }
  const auto& comparisons = results.comparisons;
  const auto any = [&](auto test) { return std::any_of(comparisons.begin(), comparisons.end(), test); };
  if (comparisons.empty() || was_interrupted(results) ||
      any([](const Comparison& c) { return c.fails && c.verdict == Verdict::error; })) {
    return ExitStatus::failed;
  }
  if (any([](const Comparison& c) { return c.fails; })) {
    return ExitStatus::regressed;
  }
  return any([](const Comparison& c) { return c.verdict != Verdict::skipped; }) ? ExitStatus::passed
                                                                                : ExitStatus::skipped;
}

}  // namespace tandem
