#include "harness/nanobench_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::size_t narrowest_column = 8;

bool is_measurement(std::string_view heading) {
  static const Regex known("^(.*/s|err%|(ins|cyc|bra)/.*|IPC|miss%|total)$");
  return known.search(heading);
}

/// Nanoseconds in the unit of a heading such as "ms/op".
std::optional<double> time_column_scale(std::string_view heading) {
  const auto unit = heading.substr(0, heading.find('/'));
  if (unit.empty() || unit.size() == heading.size()) {
    return std::nullopt;
  }
  return unit == "ps" ? 1e-3 : nanoseconds_in(unit);
}

/// The text of `a name`, in which a backtick is doubled, and what follows it.
std::optional<std::pair<std::string, std::string_view>> split_code_span(std::string_view text) {
  std::string name;
  for (auto i = text.find('`'); i != std::string_view::npos && ++i < text.size();) {
    if (text[i] == '`' && !text.substr(++i).starts_with('`')) {
      return std::pair(name, trimmed(text.substr(i)));
    }
    name += text[i];
  }
  return std::nullopt;
}

}  // namespace

void NanobenchResult::set_complexity(double n) {
  if (n > 0) {
    name += fmt::format("/{}", n);
  }
}

/// Columns that name the run come first and have any heading. Then come the measurements, each of which may
/// be hidden, and the title.
bool NanobenchTables::take_markdown_header(std::string_view line) {
  if (!contains(line, "/") || !contains(line, "|")) {
    return false;
  }
  const auto cells = split_fields(line, '|');
  const auto bar_before = [&](std::string_view cell) {
    return line.rfind('|', static_cast<std::size_t>(cell.data() - line.data()) - 1);
  };
  // A logger's prefix may hold bars too, but its cells are not wide and aligned to the right.
  const auto is_column = [&](std::string_view cell) {
    const auto end = cell.empty() ? 0 : static_cast<std::size_t>(cell.data() - line.data()) + cell.size();
    return end > 0 && line.substr(end).starts_with(" |") && end - bar_before(cell) >= narrowest_column &&
           line[bar_before(cell) + 1] == ' ';
  };
  const auto timing = std::find_if(cells.begin() + 1, cells.end() - 1, [&](std::string_view cell) {
    return (time_column_scale(cell) || cell.ends_with("/s")) && !is_digit(cell.front()) &&
           (is_column(cell) || contains(line, "err%"));
  });
  if (timing == cells.end() - 1) {
    return false;
  }
  auto first = timing;
  while (first - 1 != cells.begin() &&
         (is_column(first[-1]) || first[-1] == "relative" || first[-1] == "complexityN")) {
    --first;
  }
  const auto last = std::find_if_not(timing + 1, cells.end() - 1, is_measurement);
  prefix_ = LogPrefix(line.substr(0, bar_before(*first)));
  columns_.assign(first, last);
  timing_column_ = static_cast<std::size_t>(timing - first);
  title_ = trimmed(line.substr(line.find('|', bar_before(last[-1]) + 1) + 1));
  separator_ = '|';
  return true;
}

bool NanobenchTables::take_header(std::string_view line) {
  if (take_markdown_header(line)) {
    return true;
  }
  const auto title = line.find("title");
  if (title == std::string_view::npos || !contains(line, "error %")) {
    return false;
  }
  const std::size_t quotes = line.substr(0, title).ends_with('"') ? 1 : 0;
  prefix_ = LogPrefix(line.substr(0, title - quotes));
  separator_ = line.substr(std::min(title + 5 + quotes, line.size() - 1)).front();
  columns_ = split_csv(line.substr(title - quotes), separator_);
  return true;
}

std::optional<NanobenchResult> NanobenchTables::markdown_row(std::string_view line) const {
  line = trimmed(line);
  if (!line.starts_with('|') || line.starts_with("|--")) {
    return std::nullopt;
  }
  const auto cells = split_fields(line.substr(1), '|');
  const auto name = cells.size() > columns_.size() ? split_code_span(line) : std::nullopt;
  if (!name) {
    if (!lines_.line_complete()) {
      fail_truncated(lines_, "a row");
    }
    return std::nullopt;
  }
  NanobenchResult result{title_, name->first, NanobenchResult::Form::markdown};
  if (cells[columns_.size()].starts_with(":boom:")) {
    result.error = fmt::format("nanobench gave up {}", name->second);
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const double value = parse_number(cells[i], Comma::thousands).value_or(NAN);
    if (i == timing_column_) {
      const auto scale = time_column_scale(columns_[i]);
      result.values.emplace_back(time_metric(), scale ? value * *scale : 1e9 / value);
    } else if (columns_[i] == "complexityN") {
      result.set_complexity(value);
    } else if (i < timing_column_ && columns_[i] != "relative" && columns_[i] != "95% CI" &&
               !cells[i].empty()) {
      result.name += fmt::format("/{}:{}", columns_[i], cells[i]);
    }
    for (const auto& counter : nanobench_counters) {
      if (columns_[i].starts_with(counter.column) && !result.values.empty()) {
        result.values.emplace_back(Metric{std::string(counter.metric), "count"}, value);
      }
    }
  }
  return result;
}

std::optional<NanobenchResult> NanobenchTables::csv_row(std::string_view line) const {
  if (line.find(separator_) == std::string_view::npos && lines_.line_complete()) {
    return std::nullopt;
  }
  const auto cells = split_csv(line, separator_);
  if (cells.size() < columns_.size()) {
    if (!lines_.line_complete() && trimmed(line).starts_with('"')) {
      fail_truncated(lines_, "a row");
    }
    return std::nullopt;
  }
  const auto cell = [&](std::string_view heading) {
    const auto column = std::find(columns_.begin(), columns_.end(), heading);
    return column == columns_.end() ? "" : cells[static_cast<std::size_t>(column - columns_.begin())];
  };
  const auto batch = parse_number(cell("batch"));
  if (!batch || cell("name").empty()) {
    return std::nullopt;
  }
  return NanobenchResult{
      .title = cell("title"),
      .name = cell("name"),
      .form = NanobenchResult::Form::csv,
      .values = {{time_metric(), parse_number(cell("elapsed")).value_or(NAN) * 1e9 / *batch}}};
}

std::optional<NanobenchResult> NanobenchTables::take(std::string_view line) {
  if (take_header(line)) {
    header_line_ = lines_.line_number();
    return std::nullopt;
  }
  if (columns_.empty()) {
    return std::nullopt;
  }
  auto row = separator_ == '|' ? markdown_row(prefix_.strip(line)) : csv_row(prefix_.strip(line));
  if (row) {
    row->table = header_line_;
  }
  return row;
}

}  // namespace tandem
