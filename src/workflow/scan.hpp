#pragma once

#include <functional>

#include "workflow/compare.hpp"

namespace tandem {

inline constexpr std::size_t most_scan_points = 1000;

/// Repeats a comparison for each combination of the values of some parameters.
class Scan {
 public:
  /// Each parameter is NAME=A,B,C, and the request has {NAME} somewhere. Throws UsageError.
  Scan(const std::vector<std::string>& parameters, const CompareRequest& request);

  /// One case for each combination, or for each case that a comparison has.
  Results run(const std::function<Results(const CompareRequest&)>& compare) const;

  /// For one command line: a job with one side for each combination.
  Job as_sides() const;

 private:
  struct Point {
    std::string label;  ///< "N=4 M=2".
    CompareRequest request;
  };

  void add_parameter(const std::string& written);

  std::vector<Point> points_;
};

}  // namespace tandem
