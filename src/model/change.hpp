#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// A function of the new side that is not the same as on the old side, wherever either lies.
struct ChangedFunction {
  fs::path file;              ///< The program or library.
  std::string name;           ///< As a profiler shows it.
  std::uint64_t address = 0;  ///< In its file.
  std::uint64_t size = 0;
  std::string data;  ///< If its own code is the same, the name of the changed data that it uses.
};

/// What differs between the programs and libraries of two sides. Unless something is unaccounted for, a run
/// that enters none of these functions does the same on both.
struct Change {
  std::vector<ChangedFunction> functions;  ///< By file, and then by address.
  std::string unaccounted;                 ///< Why any run may differ.
};

/// The changed functions that one case runs.
struct CaseReach {
  std::shared_ptr<const Change> change;
  std::vector<std::uint32_t> functions;  ///< By their indices there.
};

/// Lines of the new side's sources.
struct LineRange {
  std::string file;  ///< From the top of the repository.
  int first = 0;
  int last = 0;

  bool operator==(const LineRange&) const = default;
};

/// Neighbouring lines that the change has added or replaced, or the line after which it has deleted some.
struct Edit {
  LineRange lines;
  /// The lines that open the blocks around it, then its own lines, old and new.
  std::vector<std::string> text;
};

}  // namespace tandem
