#include "report/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "report/numbers.hpp"
#include "text/escape.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr const char* erase_below = "\r\033[J";
constexpr Seconds between_redraws{0.2};

}  // namespace

Lines describe_progress(const Progress& progress, std::string_view benchmark, std::size_t width) {
  Lines lines;
  for (const Standing& standing : progress.standings) {
    const std::string state =
        fmt::format("{:12} {:>7} {:6}  ", standing.verdict ? to_string(*standing.verdict) : "measuring",
                    standing.change ? format_change(*standing.change) : "",
                    standing.change && !standing.verdict ? "so far" : "");
    // Cases differ at the ends of their names.
    const std::string name = printable_line(standing.case_name);
    const std::size_t room = width - std::min(width, state.size());
    lines.push_back(state + name.substr(name.size() - std::min(name.size(), room)));
  }
  const bool has_begun = progress.cases > 0 || progress.elapsed > Seconds(0);
  lines.push_back(
      join_parts({has_begun ? fmt::format("{:.0f} s", progress.elapsed.count()) : "",
                  progress.cases > 0 ? fmt::format("{} of {} decided", progress.decided, progress.cases) : "",
                  progress.left ? fmt::format("about {:.0f} s left", std::ceil(progress.left->count())) : "",
                  printable_line(benchmark)},
                 "  "));
  // No character takes more columns than bytes.
  for (std::string& line : lines) {
    line = valid_utf8(line.substr(0, width));
  }
  return lines;
}

StatusLines::~StatusLines() { terminal_ << (shown_at_ ? erase_below : ""); }

void StatusLines::show(const Progress& progress, std::size_t columns) {
  const auto verdicts = std::ranges::count_if(
      progress.standings, [](const Standing& standing) { return standing.verdict.has_value(); });
  if (shown_at_ && progress.elapsed - *shown_at_ < between_redraws && verdicts == verdicts_) {
    return;
  }
  shown_at_ = progress.elapsed;
  verdicts_ = verdicts;
  const Lines lines = describe_progress(progress, benchmark_, columns - 1);
  // The cursor waits in the first line, so that nothing above is erased if the user moves it.
  const std::string back = lines.size() > 1 ? fmt::format("\r\033[{}A", lines.size() - 1) : "\r";
  terminal_ << erase_below + join_parts(lines, "\n") + back;
}

}  // namespace tandem
