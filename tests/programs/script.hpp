#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

/// Counts a call in a file, and returns how many there have been in all processes.
inline std::uintmax_t count_in(const std::string& file) {
  std::ofstream(file, std::ios::app) << '.';
  return std::filesystem::file_size(file);
}

/// Work whose cost is proportional to the steps.
inline void spin(std::int64_t steps) {
  volatile std::uint64_t state = 1;
  for (; steps > 0; --steps) {
    state = state * 6364136223846793005U + 1;
  }
}
