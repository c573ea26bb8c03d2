#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/terminal.hpp"
#include "workflow/score.hpp"

namespace tandem {

/// Prints each case of `tandem run` as it comes, and at the end what failed.
class Scoreboard : public ScoreListener {
 public:
  /// Gives the command line that scores a benchmark again.
  using Rerun = std::function<std::string(const Benchmark&)>;

  /// Names are padded to `width`.
  Scoreboard(std::size_t width, TerminalStyle style, Rerun rerun)
      : width_(width), style_(std::move(style)), rerun_(std::move(rerun)) {}

  void starting(const std::string& command) override;
  void finished(const Benchmark& benchmark, const std::string& name, const ScoredCase& scored) override;
  /// Prints a note unless it has been printed before.
  void note(const std::string& text) override;

  /// Prints the totals and lists the failures.
  void conclude(const ScoreTotals& totals) override;

 private:
  std::size_t width_;
  TerminalStyle style_;
  Rerun rerun_;
  std::string last_skip_;
  std::vector<std::string> failures_;
  std::vector<std::string> notes_;
};

}  // namespace tandem
