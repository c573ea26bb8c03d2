#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/selection.hpp"
#include "workflow/lone_job.hpp"
#include "workflow/scoring.hpp"

namespace tandem {

struct ScoreRequest {
  Selection selection;
  LoneChoice choice;
  int repeat = 1;
  std::vector<std::string> launcher_args;
  std::vector<std::string> harness_args;
  std::optional<fs::path> json_file;
  std::optional<fs::path> csv_file;
};

struct ScoreTotals {
  std::size_t scored = 0;
  std::size_t skipped = 0;
  std::size_t failed = 0;
  bool misdeclared = false;

  /// Any failure fails the run, and nothing but skips is a skip.
  ExitStatus status() const;
};

/// Hears of a scoring run as it goes.
class ScoreListener {
 public:
  virtual ~ScoreListener() = default;
  virtual void starting(const std::string& command) = 0;
  /// `name` is the benchmark's, and then the case's unless that is all there is to it.
  virtual void finished(const Benchmark& benchmark, const std::string& name, const ScoredCase& scored) = 0;
  virtual void note(const std::string& text) = 0;
  /// Comes before the files are last saved, which may fail or go to the same stream.
  virtual void conclude(const ScoreTotals& totals) = 0;
};

/// Scores each selected benchmark, whatever became of the others, and saves the files after each. An
/// interrupt ends it early. Throws Error, before anything runs, for a request that cannot work.
ScoreTotals run_scoring(Workshop& workshop, const Plan& plan, const ScoreRequest& request,
                        ScoreListener& listener);

}  // namespace tandem
