#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "report/ladder.hpp"
#include "report/numbers.hpp"
#include "report/text_chart.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

constexpr std::size_t terminal_output_lines = 20;

// A table with more rows is shortened.
constexpr std::size_t most_rows_in_full = 12;
constexpr std::size_t most_rows_with_evidence = 3;
constexpr std::size_t most_text_charts = 4;

/// Of the rows with one verdict that do not fail the run, how many a shortened table keeps.
std::size_t rows_kept(Verdict verdict, bool is_main) {
  if (verdict == Verdict::unchanged || verdict == Verdict::skipped) {
    return 0;
  }
  return is_main && (is_move(verdict) || verdict == Verdict::error) ? 8 : 2;
}

/// A longer cell pushes its own line out, instead of widening every line.
constexpr std::size_t widest_column = 56;

struct TerminalColumn {
  std::string_view gap;
  bool right_aligned = false;
  int dropped = 0;  ///< In this turn, if the table is too wide.
};

constexpr std::array<TerminalColumn, 13> terminal_columns{{
    {""},              // verdict
    {"  ", false, 2},  // benchmark
    {"  "},            // case
    {"  "},            // variants
    {"  "},            // metric
    {"  ", true},      // change
    {" "},             // interval
    {"  ", true, 5},   // old value
    {" ", false, 5},   // arrow
    {" ", true, 5},    // new value
    {" ", false, 1},   // difference
    {"  ", true, 3},   // rounds
    {"  ", false, 4},  // remarks and footnote marks
}};

constexpr int dropping_turns = 5;
constexpr std::size_t benchmark_column = 1;

using ColumnWidths = std::array<std::size_t, terminal_columns.size()>;
using TerminalCells = std::array<std::string, terminal_columns.size()>;

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

std::string_view colour_of(const Comparison& row) {
  if (row.fails) {
    return "1;31";
  }
  if (row.verdict == Verdict::improved) {
    return "32";
  }
  const bool doubtful = row.verdict == Verdict::regressed || row.verdict == Verdict::inconclusive ||
                        row.verdict == Verdict::error;
  return doubtful ? "33" : "2";
}

class TerminalReport {
 public:
  TerminalReport(std::ostream& out, const Results& results, const TerminalStyle& style)
      : out_(out), outline_(results), style_(style) {
    for (const auto* row : outline_.by_importance()) {
      const bool is_charted =
          outline_.benchmark(row->benchmark).view == View::history && has_compared(results);
      if (style.quiet ? row->fails : style.verbose || (outline_.is_notable(*row) && !is_charted)) {
        rows_.push_back(row);
      }
    }
    if (style.shortens && !style.verbose && rows_.size() > most_rows_in_full) {
      shorten();
    }
    for (const auto* row : rows_) {
      names_metrics_ |= !row->metric.name.empty() && row->metric.name != "time";
      names_cases_ |= row->case_name != row->benchmark;
    }
    number_repeated_notes();
  }

  /// `whole` is the run whose outcome ends the report.
  void write(const Outline& whole) {
    const auto status = exit_status(whole.results());
    const bool failed = status == ExitStatus::regressed || status == ExitStatus::failed;
    if (style_.quiet && !failed) {
      return;
    }
    write_table();
    write_omissions();
    out_ << (rows_.empty() ? "" : "\n");
    write_charts();
    for (const Ladder& ladder : style_.quiet ? std::vector<Ladder>() : ladders_of(whole.results())) {
      out_ << join_parts(draw_in_text(tabulate(ladder)), "\n") << "\n\n";
    }
    for (std::size_t index = 0; index < footnotes_.size(); ++index) {
      write_indented("", fmt::format("[{}] {}", index + 1, footnotes_[index]));
    }
    if (const auto first = std::ranges::find_if(rows_, can_be_reproduced);
        first != rows_.end() && !style_.verbose) {
      // Not indented after a newline, which would change a quoted argument.
      out_ << "reproduce: " << printable((*first)->reproduce) << '\n';
    }
    write_context();
    if (left_out_ > 0 && rows_.empty()) {
      out_ << fmt::format("nothing stands out; see all {} with {}\n", count_of(left_out_, "row"),
                          printable_line(style_.way_to_more));
    }
    out_ << paint(describe_outcome(whole), failed ? "1;31" : "1") << '\n';
  }

 private:
  static bool can_be_reproduced(const Comparison* row) { return row->fails && !row->reproduce.empty(); }

  void shorten() {
    std::map<std::pair<Verdict, bool>, std::size_t> seen;
    std::size_t with_evidence = 0;
    left_out_ = std::erase_if(rows_, [&](const Comparison* row) {
      const bool is_main = outline_.is_main(*row);
      return !row->fails && ++seen[{row->verdict, is_main}] > rows_kept(row->verdict, is_main);
    });
    for (const auto* row : rows_) {
      if (!row->fails || ++with_evidence > most_rows_with_evidence) {
        bare_.insert(row);
      }
    }
  }

  void write_omissions() {
    const auto failures = static_cast<std::size_t>(
        std::ranges::count_if(bare_, [](const Comparison* row) { return row->fails && !row->failure; }));
    const std::string omitted =
        join_parts({left_out_ > 0 ? count_of(left_out_, "more row") : "",
                    failures > 0 ? "the details of " + count_of(failures, "failure") : ""},
                   " and ");
    if (!omitted.empty() && !rows_.empty()) {
      out_ << fmt::format("{} not shown; see them with {}\n", omitted, printable_line(style_.way_to_more));
    }
  }

  Lines notes_of(const Comparison& row) const { return bare_.contains(&row) ? Lines() : other_notes(row); }

  void write_charts() {
    std::size_t shown = 0;
    for (const Chart& chart : style_.quiet ? std::vector<Chart>() : charts_of(outline_)) {
      if (style_.verbose || (chart.is_notable && ++shown <= most_text_charts)) {
        out_ << join_parts(draw_in_text(chart), "\n") << "\n\n";
      }
    }
    if (shown > most_text_charts) {
      out_ << fmt::format("{} not shown; see them with {}\n",
                          count_of(shown - most_text_charts, "more chart"),
                          printable_line(style_.way_to_more));
    }
  }

  std::string paint(const std::string& text, std::string_view colour) const {
    return style_.colour ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text) : text;
  }

  /// Later lines are indented further, so that only a verdict or a heading starts a line.
  void write_indented(std::string_view indent, std::string_view text) {
    std::string_view further;
    for (const auto& line : printable_lines(text)) {
      out_ << indent << further << line << '\n';
      further = "    ";
    }
  }

  void number_repeated_notes() {
    std::set<std::string> seen;
    for (const auto* row : rows_) {
      for (const auto& note : notes_of(*row)) {
        if (!seen.insert(note).second && footnote_numbers_.try_emplace(note, footnotes_.size() + 1).second) {
          footnotes_.push_back(note);
        }
      }
    }
  }

  TerminalCells cells_of(const Comparison& row) const {
    const auto figures = figures_of(row);
    const bool has_value = row.old_value || row.new_value;
    const auto side = [&](const std::string& value) { return value.empty() && has_value ? "-" : value; };
    Lines remarks{remarks_on(outline_, row)};
    for (const auto& note : notes_of(row)) {
      if (const auto found = footnote_numbers_.find(note); found != footnote_numbers_.end()) {
        remarks.push_back(fmt::format("[{}]", found->second));
      }
    }
    const bool names_pair = outline_.has_several_pairs() && !row.new_variant.empty();
    return {std::string(to_string(row.verdict)),
            printable_line(row.benchmark),
            names_cases_ ? printable_line(row.case_name) : "",
            names_pair ? printable_line(row.new_variant + " vs " + row.old_variant) : "",
            names_metrics_ ? printable_line(row.metric.name) : "",
            figures.change,
            figures.interval,
            side(figures.old_value),
            has_value ? "->" : "",
            side(figures.new_value),
            figures.difference.empty() ? "" : "(" + figures.difference + ")",
            figures.rounds,
            join_parts(remarks, " ")};
  }

  void drop_columns_to_fit(ColumnWidths& widths, std::size_t room) const {
    const bool needs_benchmark = !names_cases_ || outline_.results().benchmarks.size() > 1;
    // The last turn takes the values, and a change from zero has no other figure.
    const bool needs_values = std::ranges::any_of(
        rows_, [](const Comparison* row) { return !row->change && (row->old_value || row->new_value); });
    for (int turn = 1; turn <= dropping_turns - (needs_values ? 1 : 0); ++turn) {
      std::size_t whole = 0;
      for (std::size_t column = 0; column < widths.size(); ++column) {
        whole += widths[column] == 0 ? 0 : terminal_columns[column].gap.size() + widths[column];
      }
      for (std::size_t column = 0; column < widths.size() && whole > room; ++column) {
        const bool stays =
            terminal_columns[column].dropped != turn || (column == benchmark_column && needs_benchmark);
        widths[column] = stays ? widths[column] : 0;
      }
    }
  }

  void write_table() {
    ColumnWidths widths{};
    for (const auto* row : rows_) {
      const auto cells = cells_of(*row);
      for (std::size_t column = 0; column < cells.size(); ++column) {
        widths[column] = std::max(widths[column], std::min(width_of(cells[column]), widest_column));
      }
    }
    if (style_.width && !style_.verbose) {
      drop_columns_to_fit(widths, *style_.width);
    }
    for (const auto* row : rows_) {
      const auto cells = cells_of(*row);
      std::string line;
      for (std::size_t column = 0; column < cells.size(); ++column) {
        const auto& [gap, right_aligned, dropped] = terminal_columns[column];
        if (widths[column] == 0) {
          continue;
        }
        const std::string padding(widths[column] - std::min(widths[column], width_of(cells[column])), ' ');
        const auto cell = column == 0 ? paint(cells[column], colour_of(*row)) : cells[column];
        line.append(gap).append(right_aligned ? padding + cell : cell + padding);
      }
      out_ << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
      write_indented("    ", widths.back() == 0 ? cells.back() : "");
      write_details(*row);
    }
  }

  void write_details(const Comparison& row) {
    const auto write_all = [&](const Lines& lines) {
      for (const auto& line : lines) {
        write_indented("    ", line);
      }
    };
    if (row.failure) {
      // One crash of a harness fails all its cases in the same way.
      const auto lines = describe_failure(*row.failure, style_.verbose ? SIZE_MAX : terminal_output_lines);
      const bool repeated = !failures_shown_.insert(lines).second && lines.size() > 1;
      write_all(repeated ? Lines{lines.front() + " (as above)"} : lines);
    }
    const bool has_new_suspect =
        !row.functions.empty() && suspects_shown_.insert(row.functions[0].function).second;
    if (bare_.contains(&row)) {
      write_all({causes_shown_.insert(row.cause).second ? describe_precision(row) : "",
                 has_new_suspect ? describe_suspect(row.functions[0]) : ""});
      return;
    }
    if (outline_.is_main(row)) {
      write_all(
          {describe_precision(row), describe_as_built(row), style_.verbose ? describe_schedule(row) : ""});
    }
    write_all(describe_functions(row));
    for (const auto& note : notes_of(row)) {
      if (!footnote_numbers_.contains(note)) {
        write_all({"note: " + note});
      }
    }
    if (style_.verbose && !row.reproduce.empty()) {
      out_ << "    reproduce: " << printable(row.reproduce) << '\n';
    }
  }

  void write_context() {
    const Results& results = outline_.results();
    for (const auto& line : describe_variants(results)) {
      out_ << line << '\n';
    }
    if (style_.quiet) {
      return;
    }
    for (const auto& summary : results.pgo) {
      out_ << describe_pgo(summary) << '\n';
    }
    if (style_.verbose) {
      write_settings();
    }
    for (const auto& note : describe_benchmark_notes(results)) {
      write_indented("", "note: " + note);
    }
    for (const auto& mean : outline_.geometric_means()) {
      out_ << describe_mean(outline_, mean) << '\n';
    }
  }

  void write_settings() {
    for (const auto& [name, description] : outline_.results().machine) {
      out_ << printable_line(fmt::format("{}: {}", name, description)) << '\n';
    }
    for (const auto& run : outline_.results().benchmarks) {
      out_ << printable_line(run.name) << ": " << describe_settings(run) << '\n';
      for (const auto& variant : run.variants) {
        write_indented("    ", variant.command.empty() ? "" : variant.name + " runs " + variant.command);
      }
    }
  }

  std::ostream& out_;
  Outline outline_;
  TerminalStyle style_;
  Rows rows_;
  std::size_t left_out_ = 0;
  std::set<const Comparison*> bare_;  ///< Shown without their evidence.
  std::set<std::string> causes_shown_{""};
  std::set<std::string> suspects_shown_;  ///< The functions that lead the rows' explanations.
  bool names_metrics_ = false;
  bool names_cases_ = false;
  Lines footnotes_;
  std::map<std::string, std::size_t> footnote_numbers_;
  std::set<Lines> failures_shown_;
};

}  // namespace

void write_terminal(std::ostream& out, const Results& results, const TerminalStyle& style) {
  TerminalReport(out, results, style).write(Outline(results));
}

void write_summary(std::ostream& out, const Results& unprinted, const Results& all,
                   const TerminalStyle& style) {
  if (!unprinted.benchmarks.empty() || all.benchmarks.size() > 1) {
    TerminalReport(out, unprinted, style).write(Outline(all));
  }
}

}  // namespace tandem
