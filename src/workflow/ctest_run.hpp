#pragma once

#include <optional>

#include "model/results.hpp"
#include "workflow/ctest_call.hpp"

namespace tandem {

/// The results of one ctest process. Each test saves its own, and <build>/tandem/results.json and junit.xml
/// are made from them. So those files never mix two runs, and never show a pass before the run has ended.
class CtestRun {
 public:
  /// The run that this driver was started by.
  explicit CtestRun(const fs::path& build_dir);

  /// Removes the results of earlier runs, unless this run has begun already.
  void join() const;

  /// As `join`, for a run that will reach `finish`. It forgets what this ctest has measured so far, because a
  /// dashboard script may test twice.
  void begin() const;

  /// `place` orders the tests, and is the same when a test is repeated. A test records an interrupted result
  /// first, in case it is killed.
  void record(const std::string& place, Results results) const;

  /// Writes the run's files, as those of a run that has `ended` or was cut short. Returns the results; absent
  /// if no test has recorded any.
  std::optional<Results> finish(bool ended) const;

  /// Absent if no test has recorded anything.
  std::optional<Results> results() const;

  /// Those of the tests whose own output this ctest has not printed.
  std::optional<Results> unprinted_results(const CtestCall& call) const;

  /// Each is true once after each `record`.
  bool take_unshown() const;
  bool take_unreported() const;

  fs::path file(const char* name) const { return tandem_dir_ / name; }

 private:
  void publish(const Results& results) const;

  fs::path tandem_dir_;
  std::string id_;
  fs::path folder_;
};

/// Reads a results file. If it is from a run that was killed, this includes all that its tests had saved.
Results read_latest_results(const fs::path& file);

}  // namespace tandem
