#include "report/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

#include "model/ladder.hpp"
#include "report/numbers.hpp"
#include "text/escape.hpp"
#include "text/quantities.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::size_t commit_digits = 12;
constexpr std::size_t most_output_bytes = 8000;

std::string value_or_nothing(const std::optional<double>& value, std::string_view unit) {
  return value ? format_value(*value, unit) : "";
}

std::string in_brackets(const std::string& text) { return text.empty() ? "" : "(" + text + ")"; }

void append_lines(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

void append_once(Lines& lines, const std::string& line) {
  if (!line.empty() && std::find(lines.begin(), lines.end(), line) == lines.end()) {
    lines.push_back(line);
  }
}

std::size_t count_other_moves(const Outline& outline) {
  const auto& rows = outline.by_importance();
  return static_cast<std::size_t>(std::count_if(rows.begin(), rows.end(), [&](const Comparison* row) {
    return has_moved(*row) && outline.is_notable(*row) && !outline.is_main(*row);
  }));
}

std::string verdict_counts(const Outline& outline) {
  Lines parts;
  for (const auto verdict : {Verdict::error, Verdict::regressed, Verdict::improved, Verdict::inconclusive,
                             Verdict::unchanged, Verdict::added, Verdict::removed, Verdict::skipped}) {
    if (const auto count = outline.count(verdict); count > 0) {
      parts.push_back(verdict == Verdict::error ? count_of(count, "error")
                                                : fmt::format("{} {}", count, to_string(verdict)));
    }
  }
  const auto others = count_other_moves(outline);
  return join_parts(parts, ", ") +
         (others > 0 ? fmt::format("; {} moved", count_of(others, "other metric")) : "");
}

std::string_view passing_headline(const Outline& outline) {
  if (outline.count(Verdict::regressed) > 0) {
    return "Passed, with regressions that do not fail the run";
  }
  if (!has_compared(outline.results())) {
    return "Nothing was compared";
  }
  const auto& runs = outline.results().benchmarks;
  if (outline.count(Verdict::error) > 0 ||
      std::ranges::any_of(runs, [](const BenchmarkRun& run) { return !run.uncompared.empty(); })) {
    return "Passed, but not everything was compared";
  }
  if (outline.count(Verdict::inconclusive) > 0) {
    return "Passed, but not every case was decided";
  }
  if (runs.size() == 1 && runs.front().view == View::ranking) {
    return "Against the first side";
  }
  const auto gains = [](const Ladder& ladder) { return ladder.worth_shipping > 0; };
  if (outline.count(Verdict::improved) > 0 || std::ranges::any_of(ladders_of(outline.results()), gains)) {
    return "Passed";
  }
  return count_other_moves(outline) > 0 ? "Passed, no significant change in a gated metric"
                                        : "Passed, no significant change";
}

}  // namespace

Figures figures_of(const Comparison& row) {
  Figures figures;
  if (row.change) {
    figures.change = format_change(*row.change);
    if (row.metric.exact) {
      figures.interval = "exact";
    } else if (row.interval) {
      figures.interval = format_interval(*row.interval);
    } else if (row.verdict == Verdict::inconclusive) {
      figures.interval = "[unbounded]";
    }
  }
  figures.old_value = value_or_nothing(row.old_value, row.metric.unit);
  figures.new_value = value_or_nothing(row.new_value, row.metric.unit);
  if (row.old_value && row.new_value) {
    figures.difference = format_difference(*row.new_value - *row.old_value, row.metric.unit);
  }
  if (!row.rounds.empty()) {
    figures.rounds = count_of(row.rounds.size(), row.as_built ? "layout" : "round");
  }
  return figures;
}

Figures figures_of(const FunctionChange& change) {
  const auto& before = change.old_instructions;
  const auto& after = change.new_instructions;
  Figures figures;
  if (!before && !after) {
    return figures;
  }
  figures.old_value = before ? format_value(*before, "count") : "-";
  figures.new_value = after ? format_value(*after, "count") : "-";
  figures.difference = format_difference(after.value_or(0) - before.value_or(0), "count");
  if (!before || !after) {
    figures.change = before ? "(vanished)" : "(appeared)";
  }
  return figures;
}

std::string remarks_on(const Outline& outline, const Comparison& row) {
  Lines remarks;
  const bool regressed = row.verdict == Verdict::regressed;
  if (row.metric.better == Better::higher && row.change) {
    remarks.emplace_back("higher is better");
  }
  if (!row.gated && !row.fails) {
    remarks.emplace_back("not a gate");
  } else if (row.accepted) {
    remarks.emplace_back("accepted");
  } else if (regressed && !row.fails && outline.benchmark(row.benchmark).policy.report_only) {
    remarks.emplace_back("report only");
  } else if (!row.fails && (regressed || row.verdict == Verdict::error)) {
    remarks.emplace_back("does not fail the run");
  } else if (row.fails && regressed) {
    remarks.push_back("limit " + format_threshold(row.threshold));
  } else if (row.fails && row.verdict != Verdict::error) {
    remarks.emplace_back("fails the run");
  }
  return join_parts(remarks, ", ");
}

std::string describe_row(const Outline& outline, const Comparison& row) {
  const auto figures = figures_of(row);
  const auto values = join_parts({figures.old_value, figures.new_value}, " -> ");
  const auto change = join_parts({figures.change, figures.interval}, " ");
  const auto facts =
      row.failure
          ? join_parts(printable_lines(row.failure->message), " ")
          : join_parts({join_parts({change.empty() ? "" : printable_line(row.metric.name), change}, " "),
                        join_parts({values, in_brackets(figures.difference)}, " "), figures.rounds},
                       ", ");
  const auto verdict = join_parts({std::string(to_string(row.verdict)), facts}, ": ");
  return join_parts({verdict, in_brackets(remarks_on(outline, row))}, " ");
}

namespace {

std::string describe_bounds(const Comparison& row) {
  const auto limit = format_threshold(row.threshold);
  if (!row.interval) {
    return fmt::format("undecided at a limit of {}: too little data to bound the change", limit);
  }
  if (const auto [low, high] = *row.interval; low > 0 || high < 0) {
    const bool is_worse = !is_gain(*row.interval, row.metric.better);
    const bool is_time = row.metric.unit == "ns";
    const auto size = [](double change) {
      return fmt::format("{:.{}f}", 100 * change, change < 0.01 ? 1 : 0);
    };
    const std::string least = size(low > 0 ? low : -high);
    const std::string most = size(low > 0 ? high : -low);
    return fmt::format("{}, by {}%, but undecided at a limit of {}",
                       is_worse ? (is_time ? "slower" : "worse") : (is_time ? "faster" : "better"),
                       least == most ? most : least + " to " + most, limit);
  }
  if (row.interval->low > -row.threshold && row.interval->high < row.threshold) {
    return fmt::format("within the limit of {} so far, but that is not confirmed", limit);
  }
  return fmt::format("undecided at a limit of {}: the precision reached is +/-{}", limit,
                     format_change((row.interval->high - row.interval->low) / 2).substr(1));
}

}  // namespace

std::string describe_precision(const Comparison& row) {
  return row.verdict == Verdict::inconclusive
             ? join_parts({printable_line(row.cause), describe_bounds(row)}, "; ")
             : "";
}

Lines other_notes(const Comparison& row) {
  Lines notes = row.notes;
  std::erase(notes, row.verdict == Verdict::inconclusive ? row.cause : "");
  return notes;
}

std::string describe_as_built(const Comparison& row) {
  const auto stands_out = [&](const AsBuilt& built) {
    return is_move(built.verdict) || is_move(row.verdict) ||
           std::abs(built.change.value_or(0)) >= row.threshold;
  };
  if (!row.as_built || !row.as_built->change || !stands_out(*row.as_built)) {
    return "";
  }
  const auto shown = join_parts({format_change(*row.as_built->change),
                                 row.as_built->interval ? format_interval(*row.as_built->interval) : ""},
                                " ");
  const bool same_way = row.change && *row.change * *row.as_built->change > 0;
  if (same_way && is_move(row.verdict)) {
    constexpr double most_disagreement = 1.5;
    const double share = *row.as_built->change / *row.change;
    return share < most_disagreement && share * most_disagreement > 1
               ? fmt::format("as built {}, which other layouts of the same code bore out", shown)
               : fmt::format("as built {}; the row averages other layouts of the same code, which showed {}",
                             shown, share < 1 ? "more" : "less");
  }
  if (same_way && row.interval && rules_out_regression(*row.interval, row.metric.better, row.threshold) &&
      row.verdict == Verdict::inconclusive) {
    return fmt::format("as built {}, which is only one layout of the code", shown);
  }
  return fmt::format("as built {}, which does not count: other layouts of the same code {}", shown,
                     is_move(row.verdict) ? "showed otherwise" : "did not bear it out");
}

std::string describe_schedule(const Comparison& row) {
  if (row.rounds.empty()) {
    return "";
  }
  return join_parts({fmt::format("schedule: {}", to_string(row.schedule)),
                     in_brackets(printable_line(row.schedule_reason))},
                    " ");
}

Lines describe_failure(const Failure& failure, std::size_t most_output_lines) {
  Lines lines = printable_lines(failure.message);
  if (!failure.command.empty()) {
    append_lines(lines, printable_lines("command: " + failure.command));
  }
  const auto output = printable_lines(keep_end(valid_utf8(failure.output), most_output_bytes));
  const auto first = output.size() - std::min(output.size(), most_output_lines);
  if (first < output.size()) {
    lines.emplace_back(first == 0 ? "output:" : "end of output:");
  }
  for (auto index = first; index < output.size(); ++index) {
    lines.push_back("| " + output[index]);
  }
  return lines;
}

std::string title_of_functions(const Comparison& row) {
  if (std::ranges::none_of(row.functions, &FunctionChange::is_counted)) {
    return "changed functions that the case runs";
  }
  return fmt::format("functions that moved, in instructions {}",
                     row.functions_per_iteration == true ? "per iteration" : "for the whole program");
}

std::string describe_place(const FunctionChange& change) {
  constexpr std::size_t most_named = 4;
  const auto& ranges = change.changed_lines;
  Lines places;
  for (const auto& [file, first, last] : std::span(ranges).first(std::min(ranges.size(), most_named))) {
    places.push_back(describe_place(file, first) + (last > first ? fmt::format("-{}", last) : ""));
  }
  places.push_back(ranges.size() > most_named ? fmt::format("and {} more", ranges.size() - most_named) : "");
  const std::string changed =
      change.changed_data.empty() ? "changed" : "uses changed " + printable_line(change.changed_data);
  if (!ranges.empty()) {
    return changed + (change.lines_guessed ? ", perhaps at " : " at ") + join_parts(places, ", ");
  }
  return join_parts({describe_place(change.file, change.line), change.changed ? in_brackets(changed) : ""},
                    " ");
}

std::string describe_suspect(const FunctionChange& change) {
  return "look first at " + join_parts({printable_line(change.function), describe_place(change)}, "  ");
}

Lines describe_functions(const Comparison& row) {
  if (row.functions.empty()) {
    return {};
  }
  const bool has_counts = std::ranges::any_of(row.functions, &FunctionChange::is_counted);
  Lines lines{title_of_functions(row) + ":"};
  for (const auto& change : row.functions) {
    const auto figures = figures_of(change);
    const auto counts = fmt::format("{:>9}  {:>7} {:2} {:>7}", figures.difference, figures.old_value,
                                    change.is_counted() ? "->" : "", figures.new_value);
    lines.push_back(
        (has_counts ? counts : "") + "  " +
        join_parts({printable_line(change.function), describe_place(change), figures.change}, "  "));
  }
  return lines;
}

Lines describe_evidence(const Comparison& row, std::size_t most_output_lines) {
  Lines lines;
  if (row.failure) {
    lines = describe_failure(*row.failure, most_output_lines);
  }
  append_once(lines, describe_precision(row));
  append_once(lines, describe_as_built(row));
  append_lines(lines, describe_functions(row));
  for (const auto& note : other_notes(row)) {
    append_lines(lines, printable_lines("note: " + note));
  }
  if (!row.reproduce.empty()) {
    append_lines(lines, printable_lines("reproduce: " + row.reproduce));
  }
  return lines;
}

std::string describe_variant(const VariantInfo& variant) {
  const bool is_hash = variant.commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  const auto commit = is_hash ? variant.commit.substr(0, commit_digits) : variant.commit;
  std::string source = variant.reason;
  if (!commit.empty() && commit != variant.name) {
    // A working tree is not its commit, which may well be the other side.
    source = source.starts_with(working_tree_reason) ? fmt::format("{} (HEAD is {})", source, commit)
                                                     : join_parts({commit, in_brackets(source)}, " ");
  }
  auto facts = join_parts({source, variant.compiler, variant.build_type}, ", ");
  if (facts.empty() && variant.command != variant.name) {
    facts = variant.command;
  }
  return facts.empty() ? "" : printable_line(variant.name + ": " + facts);
}

Lines describe_variants(const Results& results) {
  Lines lines;
  for (const auto& run : results.benchmarks) {
    // A history's chart names the commits after its start.
    for (const auto& variant :
         std::span(run.variants)
             .first(run.view == View::history ? std::min<std::size_t>(run.variants.size(), 1)
                                              : run.variants.size())) {
      append_once(lines,
                  (run.view == View::history ? "the range starts at " : "") + describe_variant(variant));
    }
    if (!run.device.empty()) {
      append_once(lines, printable_line("device: " + run.device));
    }
  }
  return lines;
}

Lines describe_benchmark_notes(const Results& results) {
  constexpr std::size_t most_named = 4;
  Lines notes;
  std::map<std::string, Lines> subjects;
  for (const auto& run : results.benchmarks) {
    Lines own = run.notes;
    for (const auto& part : run.uncompared) {
      own.push_back("warning: not compared: " + part);
    }
    if (run.interrupted) {
      own.emplace_back("interrupted; each case is judged on the rounds that it had");
    }
    for (const auto& note : own) {
      append_once(notes, note);
      append_once(subjects[note], run.name);
    }
  }
  Lines lines;
  for (const auto& note : notes) {
    const auto& names = subjects[note];
    const auto subject =
        names.size() > most_named ? count_of(names.size(), "benchmark") : join_parts(names, ", ");
    lines.push_back(join_parts({printable_line(subject), printable(note)}, ": "));
  }
  return lines;
}

std::string describe_settings(const BenchmarkRun& run) {
  const Shard shard = run.policy.shard;
  return join_parts({shard.count > 1 ? fmt::format("shard {}/{}", shard.index, shard.count) : "",
                     run.harness.empty() ? "" : "harness " + printable_line(run.harness),
                     fmt::format("threshold {}, seed {}, took {:.1f} s",
                                 format_threshold(run.policy.threshold), run.policy.seed, run.spent.count())},
                    ", ");
}

std::string describe_metric(const Metric& metric) {
  return printable_line(metric.name) + (metric.better == Better::higher ? " (higher is better)" : "");
}

std::string describe_mean(const Outline& outline, const GeometricMean& mean) {
  return fmt::format("geometric mean of {}: {} {} over {}{}", outline.title(mean),
                     describe_metric(mean.metric), format_change(mean.change), count_of(mean.cases, "case"),
                     mean.left_out > 0 ? fmt::format(", {} left out", mean.left_out) : "");
}

std::string describe_pgo(const PgoSummary& summary) {
  int profiled = 0;
  int functions = 0;
  for (const BoltedFile& file : summary.bolted) {
    profiled += file.functions_profiled;
    functions += file.functions;
  }
  return fmt::format(
      "{}: profile applied to {} in {}; {} stale, {} never trained{}", printable_line(summary.variant),
      count_of(static_cast<std::size_t>(summary.functions_applied), "function"),
      count_of(static_cast<std::size_t>(summary.files_applied), "file"), summary.stale.size(),
      summary.untrained.size(),
      functions > 0 ? fmt::format("; BOLT's profile covers {} of {} functions", profiled, functions) : "");
}

std::string describe_place(const std::string& file, int line) {
  return printable_line(file.empty() || line <= 0 ? file : fmt::format("{}:{}", file, line));
}

std::string describe_outcome(const Outline& outline) {
  const Results& results = outline.results();
  const auto status = exit_status(results);
  std::string_view headline = "Failed";
  if (was_interrupted(results)) {
    headline = "Interrupted";
  } else if (is_empty_shard(results)) {
    return "No case fell to this shard.";
  } else if (status == ExitStatus::skipped) {
    headline = "Nothing was measured";
  } else if (status == ExitStatus::passed && is_history(results) && has_compared(results)) {
    headline = "Against the start of the range";
  } else if (status == ExitStatus::passed) {
    headline = passing_headline(outline);
  }
  return fmt::format("{}: {}.", headline,
                     results.comparisons.empty() ? "nothing was measured" : verdict_counts(outline));
}

std::string join_parts(const Lines& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) {
    if (!part.empty()) {
      text.append(text.empty() ? "" : separator).append(part);
    }
  }
  return text;
}

Lines printable_lines(std::string_view bytes) {
  Lines lines;
  std::istringstream text(printable(bytes));
  for (std::string line; std::getline(text, line);) {
    lines.push_back(line);
  }
  while (!lines.empty() && lines.back().empty()) {
    lines.pop_back();
  }
  return lines;
}

std::string format_evidence(const Failure& failure) {
  constexpr std::size_t most_lines = 40;
  std::string text =
      failure.command.empty() ? "" : fmt::format("    command: {}\n", printable(failure.command));
  const Lines lines = printable_lines(trimmed(failure.output));
  for (const auto& line : std::span(lines).last(std::min(lines.size(), most_lines))) {
    text += fmt::format("    | {}\n", line);
  }
  return text;
}

}  // namespace tandem
