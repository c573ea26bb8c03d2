#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

// The driver prints whole microseconds, so each workload takes well over twenty of them.

inline std::vector<unsigned> scrambled(std::size_t count) {
  std::vector<unsigned> numbers(count);
  unsigned state = 1;
  for (auto& number : numbers) {
    number = state = state * 1664525U + 1013904223U;
  }
  return numbers;
}

inline std::size_t search_array() {
  static const auto sorted = [] {
    auto numbers = scrambled(2000);
    std::sort(numbers.begin(), numbers.end());
    return numbers;
  }();
  std::size_t places = 0;
  for (const unsigned wanted : scrambled(sorted.size())) {
#ifdef SLOW_SEARCH
    places += std::find(sorted.begin(), sorted.end(), wanted) - sorted.begin();
#else
    places += std::lower_bound(sorted.begin(), sorted.end(), wanted) - sorted.begin();
#endif
  }
  return places;
}

inline std::size_t sort_array() {
  auto numbers = scrambled(4000);
  std::sort(numbers.begin(), numbers.end());
  return numbers.front();
}

inline std::size_t append_strings() {
  std::string text;
  for (const unsigned number : scrambled(8000)) {
    text += std::to_string(number);
  }
  return text.size();
}

struct Workload {
  const char* name;
  const char* tag;
  std::size_t (*run)();
};

/// Sorted by name; a test's number is its place here, from 1.
inline constexpr std::array workloads{
    Workload{"Array.search", "Array", search_array},
    Workload{"Array.sort", "Array", sort_array},
    Workload{"String.append", "String", append_strings},
};
