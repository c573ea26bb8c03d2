#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "model/command.hpp"

namespace tandem {

/// BOLT's profile of one program or library. Each line of the file names the two ends of a branch, and then
/// says how often it was mispredicted and taken. Tandem adds these up itself, because merge-fdata has no
/// weights.
class Fdata {
 public:
  /// Adds a file as if its run had been made `weight` times. Throws Error, naming the file and its fault.
  void add(const fs::path& file, std::uint32_t weight = 1);

  /// Whether no branch was taken.
  bool empty() const { return counts_.empty(); }

  void save(const fs::path& file) const;

 private:
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> counts_;
};

}  // namespace tandem
