#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

/// One object file's profile, as GCC 11 and later write it. The layout is that of GCC's gcov-io.h.
/// Tandem merges these itself, because gcov-tool 12 crashes on any program that made an indirect call.
struct Gcda {
  struct Counters {
    std::uint32_t tag = 0;
    std::vector<std::int64_t> values;
  };

  struct Function {
    std::vector<std::uint32_t> identity;  ///< Its number and checksums; empty if it was optimised away.
    std::vector<Counters> counters;
  };

  std::uint32_t version = 0;
  std::uint32_t stamp = 0;
  std::uint32_t checksum = 0;
  std::uint32_t runs = 0;
  std::uint32_t sum_max = 0;  ///< Over all runs, of each run's highest count. GCC derives "hot" from it.
  std::vector<Function> functions;

  /// Of the GCC that wrote it, as "12.2".
  std::string gcc_version() const;

  int functions_run() const;
};

/// Throws Error with a phrase to follow the file's name, such as "is truncated".
Gcda parse_gcda(std::string_view bytes);

std::string serialize_gcda(const Gcda& profile);

/// Leaves `total`, which may be empty, as if the run behind `part` had been made `weight` more times.
/// Throws Error, as parse_gcda does, if they come from different code.
void accumulate_gcda(Gcda& total, const Gcda& part, std::uint32_t weight);

}  // namespace tandem
