#pragma once

#include <string>
#include <vector>

#include "cli/suites/scoring.hpp"

namespace tandem {

/// Prints each case of `tandem run` as it comes, and at the end what failed.
class Scoreboard {
 public:
  /// Names are padded to `width`. `quiet` prints only failures.
  Scoreboard(std::size_t width, bool quiet) : width_(width), quiet_(quiet) {}

  /// `rerun` is the command line that scores its benchmark again.
  void show(const std::string& name, const ScoredCase& scored, const std::string& rerun);

  /// Prints a note unless it has been printed before.
  void note(const std::string& text);

  /// Lists the failures and the totals. Any failure gives `failed`; nothing but skips gives `skipped`.
  ExitStatus conclude() const;

 private:
  std::size_t width_;
  bool quiet_;
  std::size_t scored_ = 0;
  std::size_t skipped_ = 0;
  std::string last_skip_;
  std::vector<std::string> failures_;
  std::vector<std::string> notes_;
};

}  // namespace tandem
