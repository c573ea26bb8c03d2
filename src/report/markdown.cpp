#include "report/markdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ostream>

#include "report/ladder.hpp"
#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

constexpr std::size_t markdown_name_bytes = 300;
constexpr std::size_t markdown_evidence_bytes = 4000;
constexpr std::size_t markdown_output_lines = 20;

// Parts of max_markdown_bytes. The folded tables share what the others leave.
constexpr std::size_t attention_budget = 24000;
constexpr std::size_t evidence_budget = 16000;
constexpr std::size_t context_budget = 2500;
constexpr std::size_t heading_reserve = 400;

std::string backticks_around(std::string_view text, std::size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fence;
}

/// A code span is the one place where GitHub makes no link, mention or emoji of a name.
std::string code_span(std::string_view name) {
  const auto text = keep_start(printable_line(name), markdown_name_bytes);
  if (text.empty()) {
    return "";
  }
  const auto fence = backticks_around(text, 1);
  const bool padded = fence.size() > 1 || (text.starts_with(' ') && text.ends_with(' '));
  return fmt::format("{0}{1}{2}{1}{0}", fence, padded ? " " : "", text);
}

std::string code_block(std::string_view text) {
  return fmt::format("{0}text\n{1}\n{0}\n", backticks_around(text, 3), text);
}

std::string table_line(const Lines& cells) {
  std::string line = "|";
  for (const auto& cell : cells) {
    line += ' ';
    for (const char letter : cell) {
      line.append(letter == '|' ? "\\" : "").push_back(letter);
    }
    line += " |";
  }
  return line + '\n';
}

std::string folded(std::string_view summary, std::string_view body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n\n", summary, body);
}

/// As many of the first items as fit, then how many did not.
template <typename Items, typename Render>
std::string as_many_as_fit(const Items& items, std::size_t budget, const Render& render) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::string item = render(items[index]);
    if (text.size() + item.size() > budget) {
      return text +
             fmt::format("\n_{} more not shown; the HTML report has them all._\n", items.size() - index);
    }
    text += item;
  }
  return text;
}

/// Units are the users' own, so a figure with anything unusual in it is quoted too.
std::string markdown_figure(const std::string& text) {
  const bool plain =
      text.size() < 40 && std::all_of(text.begin(), text.end(), [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view(" +-./%").find(static_cast<char>(letter)) != std::string_view::npos;
      });
  return plain ? text : code_span(text);
}

std::string markdown_table(const Outline& outline, const Rows& rows, std::size_t budget) {
  return "| Verdict | Benchmark | Case | Change | 95% interval | Old | New | Difference | Based on |\n"
         "|---|---|---|--:|---|--:|--:|--:|--:|\n" +
         as_many_as_fit(rows, budget, [&](const Comparison* row) {
           const auto figures = figures_of(*row);
           const auto remarks = remarks_on(outline, *row);
           return table_line({fmt::format("{0}{1}{0}{2}", row->fails ? "**" : "", to_string(row->verdict),
                                          remarks.empty() ? "" : " (" + remarks + ")"),
                              code_span(row->benchmark), code_span(outline.title(*row)), figures.change,
                              figures.interval, markdown_figure(figures.old_value),
                              markdown_figure(figures.new_value), markdown_figure(figures.difference),
                              figures.rounds});
         });
}

std::string markdown_evidence(const Outline& outline, const Comparison& row) {
  const auto text =
      keep_start(join_parts(describe_evidence(row, markdown_output_lines), "\n"), markdown_evidence_bytes);
  if (text.empty()) {
    return "";
  }
  const auto name = keep_start(printable_line(row.benchmark) + " " + outline.title(row), markdown_name_bytes);
  return folded(fmt::format("<code>{}</code>: {}", escape_markup(name), to_string(row.verdict)),
                code_block(text));
}

std::string markdown_list(const Lines& lines) {
  if (lines.empty()) {
    return "";
  }
  return as_many_as_fit(lines, context_budget,
                        [](const std::string& line) { return "- " + code_span(line) + "\n"; }) +
         "\n";
}

std::string markdown_means(const Outline& outline) {
  const auto means = outline.geometric_means();
  if (means.empty()) {
    return "";
  }
  return "| Group | Metric | Geometric mean | Cases | Left out |\n|---|---|--:|--:|--:|\n" +
         as_many_as_fit(
             means, context_budget,
             [&](const GeometricMean& mean) {
               return table_line({code_span(outline.title(mean)), code_span(describe_metric(mean.metric)),
                                  format_change(mean.change), std::to_string(mean.cases),
                                  std::to_string(mean.left_out)});
             }) +
         "\n";
}

std::string markdown_context(const Outline& outline) {
  const Results& results = outline.results();
  Lines notes = describe_benchmark_notes(results);
  for (const auto& summary : results.pgo) {
    notes.push_back(describe_pgo(summary));
  }
  std::map<std::string_view, std::vector<const Comparison*>> rows_with;
  std::vector<std::string_view> in_order;
  for (const auto* row : outline.by_importance()) {
    for (const auto& note : row->notes) {
      if (!row->fails && outline.is_notable(*row)) {
        in_order.insert(in_order.end(), rows_with.contains(note) ? 0 : 1, note);
        rows_with[note].push_back(row);
      }
    }
  }
  for (const std::string_view note : in_order) {
    const auto& rows = rows_with[note];
    notes.push_back(
        printable(fmt::format("{} {}{}: {}", rows[0]->benchmark, outline.title(*rows[0]),
                              rows.size() > 1 ? fmt::format(" and {} more", rows.size() - 1) : "", note)));
  }
  const auto text = keep_start(join_parts(notes, "\n"), context_budget);
  Lines ladders;
  for (const Ladder& ladder : ladders_of(results)) {
    std::ranges::move(draw_in_text(tabulate(ladder)), std::back_inserter(ladders));
  }
  return (ladders.empty() ? "" : code_block(keep_start(join_parts(ladders, "\n"), context_budget)) + "\n") +
         markdown_means(outline) + markdown_list(describe_variants(results)) +
         (notes.empty() ? "" : folded("Notes", code_block(text)));
}

enum MarkdownSection { attention, undecided, better, other_metrics, uncompared, same, section_count };

MarkdownSection section_of(const Outline& outline, const Comparison& row) {
  if (!outline.is_main(row)) {
    return other_metrics;
  }
  if (row.fails || row.verdict == Verdict::regressed || row.verdict == Verdict::error) {
    return attention;
  }
  switch (row.verdict) {
    case Verdict::inconclusive:
      return undecided;
    case Verdict::improved:
      return better;
    case Verdict::unchanged:
      return same;
    default:
      return uncompared;
  }
}

}  // namespace

void write_markdown(std::ostream& out, const Results& results) {
  static constexpr std::array<std::string_view, section_count> headings{
      "", "Inconclusive", "Improved", "Metrics that are not gates", "Added, removed or skipped", "Unchanged"};
  const Outline outline(results);
  std::array<Rows, section_count> sections;
  for (const auto* row : outline.by_importance()) {
    if (outline.is_notable(*row)) {
      sections[section_of(outline, *row)].push_back(row);
    }
  }
  std::string text = fmt::format("## Benchmarks\n\n**{}**\n\n", describe_outcome(outline));
  if (!sections[attention].empty()) {
    text += markdown_table(outline, sections[attention], attention_budget) + "\n";
    text += as_many_as_fit(sections[attention], evidence_budget,
                           [&](const Comparison* row) { return markdown_evidence(outline, *row); });
    text += text.ends_with("\n\n") ? "" : "\n";
  }
  const auto context = markdown_context(outline);
  for (std::size_t section = attention + 1; section < section_count; ++section) {
    const auto& rows = sections[section];
    const auto taken = text.size() + context.size() + (section_count - section) * heading_reserve;
    const auto left = max_markdown_bytes - std::min(taken, max_markdown_bytes);
    if (!rows.empty()) {
      text += folded(fmt::format("{} ({})", headings[section], rows.size()),
                     markdown_table(outline, rows, section == same ? left : left / 2));
    }
  }
  out << text << context;
}

}  // namespace tandem
