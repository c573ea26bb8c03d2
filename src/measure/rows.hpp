#pragma once

#include "measure/bench.hpp"

namespace tandem {

/// Why measuring ended before its time.
struct Stoppage {
  bool interrupted = false;
  std::optional<Failure> fault;  ///< Of the device or the driver's machine; undecided gates become errors.
};

/// The comparisons for every case and side, gates first.
std::vector<Comparison> to_rows(const Bench& bench, const Stoppage& stoppage);

/// A row that names this case and side, and says nothing about them yet.
Comparison blank_row(const Job& job, const std::string& case_name, std::size_t side);

}  // namespace tandem
