#include "harness/swift_output.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "harness/json_finder.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The number, the name and the count of samples come before the figures.
constexpr std::size_t leading_cells = 3;

struct SwiftColumn {
  enum class Kind { ordered, mean, deviation, memory, other };
  Kind kind = Kind::ordered;  ///< The minimum, the maximum, or a quantile between them.
  bool delta = false;         ///< It adds to its left neighbour.
};

SwiftColumn swift_column(std::string_view heading) {
  using Kind = SwiftColumn::Kind;
  const auto name = heading.substr(0, heading.find('('));
  if (name == "MAX_RSS" || name == "PEAK_MEMORY") {
    return {Kind::memory};
  }
  if (name == "MEAN" || name == "SD") {
    return {name == "SD" ? Kind::deviation : Kind::mean};
  }
  // The delta sign is U+1D6AB or U+0394, or whatever a change of encoding made of it. A quantile is one or
  // two letters and an index, which for 10 to 19 is a letter too.
  static const Regex ordered("^([^A-Za-z]*)(Q?MIN|MAX|MEDIAN|[A-Z]{1,2}[0-9]+|[A-Z][A-J])$");
  const auto parts = ordered.captures(name);
  return parts ? SwiftColumn{Kind::ordered, !(*parts)[1].empty()} : SwiftColumn{Kind::other};
}

class SwiftLog {
 public:
  explicit SwiftLog(const Source& source) : lines_(source.path, source.label), cases_(lines_.label()) {
    // The earliest smoke script saved rows without their header.
    set_columns({"MIN", "MAX", "MEAN", "SD", "MEDIAN"});
  }

  Observation read() {
    JsonFinder json(lines_, {'{', "\"number\""}, [&](const Json& test) { take_json(test); });
    while (const auto line = lines_.next()) {
      if (!json.take(*line) && !take_header(*line)) {
        take_row(trimmed(prefix_.strip(*line)));
      }
    }
    json.finish();
    if (cases_.empty() && !has_header_) {
      fail_without_results(lines_, "swift", "a row of results or its '#,TEST,SAMPLES' header");
    }
    return cases_.finish();
  }

 private:
  void take_json(const Json& test) {
    const auto name = test.find("name");
    if (!name || !test.find("number")) {
      return;
    }
    auto& observed = cases_.named(name->string(), name->string());
    const auto samples = test.find("samples");
    if (!samples) {
      skip_case(observed, "unsupported on this platform");
      return;
    }
    for (const auto& sample : samples->items()) {
      cases_.record(observed, time_metric(), sample.number() * 1e3);
    }
    if (const auto memory = test.find("max_rss"); memory && !observed.samples.empty()) {
      cases_.record(observed, {"max-rss", "bytes"}, memory->number());
    }
    if (const auto iterations = test.find("iters")) {
      observed.iterations = iterations->integer();
    }
  }

  std::vector<std::string> cells_of(std::string_view line) const {
    if (separator_ != ' ') {
      return split_csv(line, separator_);
    }
    const auto words = split_blanks(line);
    return {words.begin(), words.end()};
  }

  void set_columns(const std::vector<std::string>& headings) {
    columns_.clear();
    for (const auto& heading : headings) {
      columns_.push_back(swift_column(heading));
    }
    has_deltas_ =
        std::any_of(columns_.begin(), columns_.end(), [](const auto& column) { return column.delta; });
  }

  bool take_header(std::string_view line) {
    const auto test = line.find("TEST");
    const auto hash = test == std::string_view::npos ? test : line.rfind('#', test);
    if (hash == std::string_view::npos || !contains(line.substr(test), "SAMPLES")) {
      return false;
    }
    const std::size_t quotes = line.substr(0, hash).ends_with('"') ? 1 : 0;
    prefix_ = LogPrefix(line.substr(0, hash - quotes));
    separator_ = line[hash + 1 + quotes];
    auto headings = cells_of(line.substr(hash - quotes));
    if (headings.size() <= leading_cells) {
      fail_truncated(lines_, "the header");
    }
    set_columns({headings.begin() + leading_cells, headings.end()});
    // Tabs may align the cells, unless an empty cell is a delta of zero.
    separator_ = separator_ == '\t' && !has_deltas_ ? ' ' : separator_;
    // Only the generation that names no unit prints fractions.
    comma_ = contains(headings[leading_cells], "(") ? Comma::thousands : Comma::decimal;
    has_header_ = in_table_ = true;
    return true;
  }

  void take_row(std::string_view line) {
    if (!starts_with_test_number(line)) {
      in_table_ = in_table_ && !line.starts_with("Total");
      fail_if_damaged_row(line);
      return;
    }
    auto cells = cells_of(line);
    if (cells.size() < 2 || !parse_count(cells[0]) || cells[1].empty()) {
      fail_if_damaged_row(line);
      return;
    }
    const auto count = cells.size() > 2 ? parse_count(cells[2]) : std::nullopt;
    const bool cut_short = !lines_.line_complete() && in_table_;
    if ((cells.size() > 2 && cells[2] == "Unsupported") ||
        (cells.size() == 2 && separator_ == ' ' && in_table_ && !cut_short)) {
      skip_case(cases_.named(cells[1], cells[1]), "unsupported on this platform");
    } else if (count && is_row(cells)) {
      take_figures(cases_.named(cells[1], cells[1]), *count, {cells.begin() + leading_cells, cells.end()});
    } else if (cut_short) {
      fail_truncated(lines_, "a row");
    }
  }

  /// A line of the table that ends as a row does. Dropped as chatter, its test would read as removed.
  void fail_if_damaged_row(std::string_view line) {
    if (!in_table_ || line.empty() || line.find_last_of("0123456789,;") != line.size() - 1) {
      return;
    }
    // A verbose log has a line for each sample, and counting is much quicker than splitting.
    const auto gaps =
        std::ranges::count(line, separator_) + (separator_ == ' ' ? std::ranges::count(line, '\t') : 0);
    const auto cells = gaps > std::ssize(columns_) ? cells_of(line) : std::vector<std::string>();
    if (columns_.size() < 2 || cells.size() < columns_.size() + 2) {
      return;
    }
    const auto count = cells.end() - static_cast<std::ptrdiff_t>(columns_.size()) - 1;
    const auto& name = *(count - 1);
    const auto is_figure = [&](const std::string& cell) {
      return cell.empty() ? has_deltas_ : parse_number(cell, comma_).has_value();
    };
    if (!name.empty() && !parse_number(name) && parse_count(*count) &&
        std::all_of(count + 1, cells.end(), is_figure)) {
      fail_case(cases_.named(name, name), fmt::format("its row on line {} starts with no test number: '{}'",
                                                      lines_.line_number(), excerpt(line)));
    }
  }

  /// Much quicker than splitting each line of a long log into cells.
  bool starts_with_test_number(std::string_view line) const {
    const auto end = line.find_first_not_of("\"0123456789");
    return end > 0 && end < line.size() && (line[end] == separator_ || line[end] == ' ' || line[end] == '\t');
  }

  /// Chatter can begin like a row too, as "3 of 4 done" does.
  bool is_row(const std::vector<std::string>& cells) const {
    if (separator_ != ' ' && has_header_ && (!contains(cells[1], " ") || cells.size() > leading_cells + 1)) {
      return true;
    }
    const auto numbers = std::count_if(
        cells.begin() + leading_cells, cells.end(),
        [](const std::string& cell) { return parse_number(cell) || lower_case(cell) == "nan"; });
    return !parse_number(cells[1]) && numbers >= (has_header_ ? 1 : 5);
  }

  void take_figures(CaseObservation& observed, std::int64_t count, const std::vector<std::string>& cells) {
    using Kind = SwiftColumn::Kind;
    std::vector<double> ordered;
    std::optional<double> mean;
    std::optional<double> deviation;
    std::optional<double> memory;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const auto [kind, delta] = columns_[i];
      const bool is_time = kind != Kind::memory && kind != Kind::other;
      // Trimming the line takes trailing empty cells with it, if tabs separate them.
      if (i >= cells.size() && is_time && !(has_deltas_ && separator_ == '\t')) {
        fail_truncated(lines_, fmt::format("the row of {}", observed.name));
      }
      const std::string_view cell = i < cells.size() ? std::string_view(cells[i]) : "";
      const auto value = cell.empty() && has_deltas_ && is_time ? 0 : parse_number(cell, comma_);
      if (kind == Kind::memory) {
        memory = value;
      } else if (is_time && (!value || *value < 0)) {
        fail_case(observed, fmt::format("its time on line {} is '{}'", lines_.line_number(), excerpt(cell)));
        return;
      } else if (kind == Kind::ordered) {
        ordered.push_back(value.value_or(0) * 1e3 + (delta && !ordered.empty() ? ordered.back() : 0));
      } else if (is_time) {
        (kind == Kind::mean ? mean : deviation) = value.value_or(0) * 1e3;
      }
    }
    const auto shown = record_ordered(observed, count, std::move(ordered));
    if (mean && deviation && count > shown && !observed.samples.empty()) {
      cases_.record_mean(observed, {"mean-time", "ns"}, *mean, {*deviation, count});
    }
    if (memory && !observed.samples.empty()) {
      cases_.record(observed, {"max-rss", "bytes"}, *memory);
    }
  }

  /// Returns how many samples the figures show: with two, the median is one of the others again.
  std::int64_t record_ordered(CaseObservation& observed, std::int64_t count, std::vector<double> ordered) {
    if (!ordered.empty() && ordered.back() < ordered.front()) {
      fail_truncated(lines_,
                     fmt::format("the row of {}, whose last time is below its minimum", observed.name));
    }
    std::sort(ordered.begin(), ordered.end());
    const auto shown = std::min(static_cast<std::size_t>(count), ordered.size());
    for (std::size_t i = 0; i < shown; ++i) {
      cases_.record(observed, time_metric(), ordered[i == 0 ? 0 : i * (ordered.size() - 1) / (shown - 1)]);
    }
    return static_cast<std::int64_t>(shown);
  }

  LineReader lines_;
  CaseList cases_;
  LogPrefix prefix_;
  std::vector<SwiftColumn> columns_;
  char separator_ = ',';
  Comma comma_ = Comma::thousands;
  bool has_deltas_ = false;
  bool has_header_ = false;
  bool in_table_ = false;
};

}  // namespace

Observation read_swift(const Source& source) { return SwiftLog(source).read(); }

}  // namespace tandem
