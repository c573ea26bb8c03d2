#pragma once

#include "report/outline.hpp"

namespace tandem {

struct ChartPoint {
  std::size_t place = 0;        ///< Among the chart's labels.
  std::optional<double> value;  ///< Absent if it could not be measured.
  std::optional<Interval> interval;
  std::string figure;  ///< The value, as text.
  std::string remark;
  std::optional<Verdict> verdict;
};

struct ChartLine {
  std::string name;  ///< Empty if the chart has one.
  std::vector<ChartPoint> points;
};

/// What the terminal and the page both draw. All its texts are printable.
struct Chart {
  View view = View::plain;
  std::string title;
  /// Set if the values are changes, as in a history. Otherwise they are amounts, which start from zero.
  std::optional<double> threshold;
  std::vector<std::string> labels;
  std::vector<ChartLine> lines;
  bool is_notable = true;
};

/// The histories, scans and rankings of the results, each benchmark's most telling first. A benchmark with
/// more than two sides is ranked without being asked.
std::vector<Chart> charts_of(const Outline& outline);

}  // namespace tandem
