#include "harness/nanobench_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Nanoseconds in the unit of a heading such as "ms/op".
std::optional<double> time_column_scale(std::string_view heading) {
  const auto unit = heading.substr(0, heading.find('/'));
  if (unit.size() == heading.size()) {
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

bool NanobenchTables::take_header(std::string_view line) {
  if (const auto total = line.find(" total |"); total != std::string_view::npos && contains(line, "err%")) {
    // A logger's prefix may hold a bar too, so the table starts at the cell before the time.
    auto cells = split_fields(line.substr(0, total + 6), '|');
    auto first = std::find_if(cells.begin() + 1, cells.end(), [](auto cell) {
      return cell == "relative" || cell == "complexityN" || time_column_scale(cell);
    });
    if (first == cells.end()) {
      return false;
    }
    prefix_ =
        LogPrefix(line.substr(0, line.rfind('|', static_cast<std::size_t>(first->data() - line.data()))));
    columns_.assign(first, cells.end());
    title_ = trimmed(line.substr(total + 8));
    separator_ = '|';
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
    if (const auto scale = time_column_scale(columns_[i]); scale && result.values.empty()) {
      result.values.emplace_back(time_metric(), value * *scale);
    } else if (columns_[i] == "complexityN") {
      result.set_complexity(value);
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
