#pragma once

#include <optional>

#include "model/results.hpp"

namespace tandem {

/// The results of one ctest process. Each test saves its own, and <build>/tandem/results.json and junit.xml
/// are rewritten from them, so those files never mix two runs and survive an interrupt.
class CtestRun {
 public:
  /// The run that this driver was started by.
  explicit CtestRun(const fs::path& build_dir);

  /// Removes the results of earlier runs, unless this run has begun already.
  void join() const;

  /// As `join`, and also forgets what this ctest has measured so far: a dashboard script may test twice.
  void restart() const;

  /// `place` orders the tests, and is the same when a test is repeated. Returns the test's own folder.
  fs::path record(const std::string& place, Results results) const;

  /// Absent if no test has recorded anything.
  std::optional<Results> results() const;

  /// True once after each `record`.
  bool take_unshown() const;

  fs::path file(const char* name) const { return tandem_dir_ / name; }

 private:
  fs::path tandem_dir_;
  std::string id_;
  fs::path folder_;
};

}  // namespace tandem
