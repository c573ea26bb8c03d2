#include "cli/scoreboard.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

std::string describe_scores(const std::vector<Score>& scores) {
  std::string text = format_value(scores.front().value, scores.front().metric.unit);
  for (const auto& score : scores) {
    if (score.metric.name == "first-run-time") {
      text += fmt::format("  (first run {})", format_value(score.value, score.metric.unit));
    }
  }
  return text;
}

}  // namespace

void Scoreboard::starting(const std::string& command) {
  if (style_.verbose) {
    fmt::print("running  {}\n", printable(command));
    std::fflush(stdout);
  }
}

void Scoreboard::finished(const Benchmark& benchmark, const std::string& name, const ScoredCase& scored) {
  const auto print_row = [&](const char* outcome, const std::string& text) {
    if (!style_.quiet || scored.status == CaseStatus::failed) {
      fmt::print("{:<8} {:<{}}  {}\n", outcome, printable_line(name), width_, text);
    }
  };
  const std::string why = printable(scored.why.message);
  if (scored.status == CaseStatus::measured) {
    print_row("scored", describe_scores(scored.scores));
  } else if (scored.status == CaseStatus::skipped) {
    print_row("skipped", !why.empty() && why == last_skip_ ? "likewise" : why);
  } else {
    failures_.push_back(fmt::format("  {}: {}\n    reproduce: {}\n", printable_line(name),
                                    why.substr(0, why.find('\n')), printable(rerun_(benchmark))));
    print_row("failed", why);
    fmt::print("{}", format_evidence(scored.why));
  }
  last_skip_ = scored.status == CaseStatus::skipped ? why : "";
  std::fflush(stdout);
}

void Scoreboard::note(const std::string& text) {
  if (!style_.quiet && std::ranges::count(notes_, text) == 0) {
    notes_.push_back(text);
    fmt::print("note: {}\n", printable(text));
  }
}

void Scoreboard::conclude(const ScoreTotals& totals) {
  if (!style_.quiet || !failures_.empty()) {
    fmt::print("\n{} scored, {} skipped, {} failed{}\n", totals.scored, totals.skipped, totals.failed,
               failures_.empty() ? "" : ":");
  }
  for (const auto& failure : failures_) {
    fmt::print("{}", failure);
  }
  std::fflush(stdout);
}

}  // namespace tandem
