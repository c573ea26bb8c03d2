// Times the search for changed functions between two real programs, and shows its peak memory.
#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>
#include <vector>

#include "binary/change/change.hpp"

int main(int count, char** words) {
  if (count != 3) {
    fmt::print(stderr, "usage: changed_functions OLD_PROGRAM NEW_PROGRAM\n");
    return 2;
  }
  const std::vector<tandem::fs::path> files(words + 1, words + count);
  const auto start = std::chrono::steady_clock::now();
  const tandem::Change change = tandem::find_change(std::span(files).first(1), std::span(files).last(1));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} changed functions in {:.2f} s and {} MiB\n{}\n", change.functions.size(), time.count(),
             usage.ru_maxrss / 1024, change.unaccounted);
}
