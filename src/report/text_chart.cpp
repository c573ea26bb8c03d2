#include "report/text_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "text/escape.hpp"

namespace tandem {
namespace {

constexpr double bar_width = 24;
constexpr std::size_t longest_label = 52;

struct TextBar {
  const ChartPoint* point;
  std::string label;
};

}  // namespace

Lines draw_in_text(const Chart& chart) {
  std::vector<TextBar> bars;
  double least = 0;
  double most = chart.threshold.value_or(0);
  std::size_t label_width = 0;
  std::size_t figure_width = 0;
  for (const ChartLine& line : chart.lines) {
    for (const ChartPoint& point : line.points) {
      bars.push_back(
          {&point, keep_start(join_parts({chart.labels[point.place], line.name}, "  "), longest_label)});
      least = std::min(least, point.value.value_or(0));
      most = std::max(most, point.value.value_or(0));
      label_width = std::max(label_width, bars.back().label.size());
      figure_width = std::max(figure_width, point.figure.size());
    }
  }
  std::ranges::stable_sort(bars, {}, [](const TextBar& bar) { return bar.point->place; });
  const auto cells = [&](double amount) {
    const double share = amount / (most - least);
    return static_cast<std::size_t>(share > 0 ? std::lround(bar_width * std::min(share, 1.0)) : 0);
  };
  Lines lines{chart.title + ":"};
  for (const auto& [point, label] : bars) {
    const double value = point->value.value_or(0);
    const std::string verdict(
        point->verdict && point->verdict != Verdict::unchanged ? to_string(*point->verdict) : "");
    std::string line =
        fmt::format("  {:<{}}  {:>{}}|{:<{}}  {:>{}}  {}", label, label_width,
                    std::string(cells(-value), '#'), cells(-least), std::string(cells(value), '#'),
                    cells(most), point->figure, figure_width, join_parts({verdict, point->remark}, " "));
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  }
  return lines;
}

}  // namespace tandem
