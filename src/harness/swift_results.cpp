#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "harness/swift_output.hpp"

namespace tandem {
namespace {

std::vector<double> microseconds_of(const Comparison& row, WhichSide side) {
  const bool old_side = side == WhichSide::old_side;
  std::vector<double> times;
  times.reserve(row.rounds.size());
  for (const auto& round : row.rounds) {
    times.push_back((old_side ? round.old_value : round.new_value) / 1e3);
  }
  if (const auto only = old_side ? row.old_value : row.new_value; only && times.empty()) {
    times.push_back(*only / 1e3);
  }
  std::sort(times.begin(), times.end());
  return times;
}

}  // namespace

std::string swift_result_table(const Results& results, WhichSide side) {
  std::map<std::string, std::vector<double>> tests;
  for (const auto& row : results.comparisons) {
    if (auto times = microseconds_of(row, side); row.metric.name == "time" && !times.empty()) {
      tests[row.case_name] = std::move(times);
    }
  }
  std::string table = "#,TEST,SAMPLES,MIN(us),MAX(us),MEAN(us),SD(us),MEDIAN(us)\n";
  int number = 0;
  for (const auto& [name, times] : tests) {
    const auto count = static_cast<double>(times.size());
    const double mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
    const double squares = std::accumulate(times.begin(), times.end(), 0.0, [&](double sum, double time) {
      return sum + (time - mean) * (time - mean);
    });
    table += fmt::format("{},{},{},{:.0f},{:.0f},{:.0f},{:.0f},{:.0f}\n", ++number, name, times.size(),
                         times.front(), times.back(), mean, std::sqrt(squares / std::max(count - 1, 1.0)),
                         times[times.size() / 2]);
  }
  return table;
}

}  // namespace tandem
