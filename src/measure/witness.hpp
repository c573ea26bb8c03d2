#pragma once

#include "model/inspection.hpp"
#include "process/file_watch.hpp"
#include "sampling/case.hpp"

namespace tandem {

/// Tells which side opened which files, while the sides run one at a time.
class Witness {
 public:
  /// The inspector must outlive the witness.
  Witness(const Inspector& inspector, std::size_t sides)
      : inspector_(inspector), watch_(inspector.watched), sides_(sides) {}

  /// What is opened from now on is this side's doing, or nobody's.
  void turn_to(std::optional<std::size_t> side);

  /// Hands all that has been seen so far to the inspector.
  Inspection report(std::span<const Case> cases);

 private:
  const Inspector& inspector_;
  FileWatch watch_;
  std::vector<Conduct> sides_;
  std::set<fs::path> written_;
  std::optional<std::size_t> side_;
  bool complete_ = true;
};

}  // namespace tandem
