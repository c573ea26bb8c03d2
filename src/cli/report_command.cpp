#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "cli/output.hpp"
#include "process/files.hpp"
#include "report/annotations.hpp"
#include "report/exports.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "report/numbers.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "schema/results_json.hpp"
#include "text/choices.hpp"
#include "text/escape.hpp"
#include "text/strings.hpp"
#include "workflow/stored_results.hpp"

namespace tandem {
namespace {

struct ReportFormat {
  std::string_view name;
  std::string_view extension;  ///< Of an --output that implies this format.
  void (*write)(std::ostream&, const Results&, const Arguments&);
};

template <void (*write)(std::ostream&, const Results&)>
void without_options(std::ostream& out, const Results& results, const Arguments& /*arguments*/) {
  write(out, results);
}

void report_table(std::ostream& out, const Results& results, const Arguments& arguments) {
  auto style = terminal_style(arguments);
  style.colour &= &out == &std::cout;
  write_terminal(out, results, style);
}

void report_github_benchmark(std::ostream& out, const Results& results, const Arguments& arguments) {
  const auto count = [&](Better better) {
    return static_cast<std::size_t>(
        std::count_if(results.comparisons.begin(), results.comparisons.end(),
                      [&](const Comparison& row) { return row.new_value && row.metric.better == better; }));
  };
  const auto lower = count(Better::lower);
  const auto higher = count(Better::higher);
  const auto given = arguments.value("--better");
  const auto direction = given.value_or(lower == 0 && higher > 0 ? "higher" : "lower");
  if (direction != "lower" && direction != "higher") {
    throw UsageError(unknown_choice("direction", direction, {"lower", "higher"}));
  }
  if (!given && direction == "higher") {
    std::cerr
        << "tandem: note: higher is better for all these values, so use the tool customBiggerIsBetter\n";
  } else if (!given && higher > 0) {
    std::cerr << fmt::format(
        "tandem: note: left out {} where higher is better; --better higher writes those\n",
        count_of(higher, "value"));
  }
  write_github_benchmark(out, results, direction == "lower" ? Better::lower : Better::higher);
}

constexpr std::array<ReportFormat, 10> report_formats{{
    {"terminal", ".txt", report_table},
    {"json", ".json", without_options<write_results_json>},
    {"junit", ".xml", without_options<write_junit>},
    {"markdown", ".md", without_options<write_markdown>},
    {"html", ".html", without_options<write_html>},
    {"csv", ".csv", without_options<write_csv>},
    {"bencher", ".json", without_options<write_bencher>},
    {"github-benchmark", ".json", report_github_benchmark},
    {"github-annotations", ".txt", without_options<write_github_annotations>},
    {"gitlab-code-quality", ".json", without_options<write_code_quality>},
}};

std::vector<std::string> format_names() { return names_of(report_formats, &ReportFormat::name); }

const ReportFormat& chosen_format(const Arguments& arguments) {
  const auto name = arguments.value("--format");
  auto extension =
      lower_case(fs::path(arguments.value("--output").value_or("")).extension().generic_string());
  if (extension == ".htm" || extension == ".markdown") {
    extension = extension == ".htm" ? ".html" : ".md";
  }
  for (const auto& format : report_formats) {
    if (name ? *name == format.name : extension == format.extension) {
      return format;
    }
  }
  if (name) {
    throw UsageError(unknown_choice("format", *name, format_names()));
  }
  return report_formats.front();
}

/// A file on standard output or on disk would otherwise hide the reason for exit status 3.
void announce_shard_problems(const Results& results) {
  for (const auto& row : results.comparisons) {
    if (is_shard_problem(row) && row.failure) {
      std::cerr << fmt::format("tandem: error: {}: {}\n", printable_line(row.benchmark),
                               printable_line(row.failure->message));
    }
  }
}

ExitStatus report_command(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw UsageError("name at least one results file, such as build/tandem/results.json");
  }
  const auto& format = chosen_format(arguments);
  const auto output = arguments.value("--output").value_or("-");
  if (output != "-") {
    require_writable(output);
    // Only the whole of the results, as JSON, may replace a file that they came from.
    if (format.name != "json" || arguments.has("--metric")) {
      refuse_to_replace_results(arguments.operands, output);
    }
  }
  auto results = merge_stored_results(arguments.operands,
                                      arguments.has("--partial") ? ExpectedShards::any : ExpectedShards::all);
  const auto status = exit_status(results);
  keep_metrics(results, arguments.values("--metric"));
  if (output == "-") {
    format.write(std::cout, results, arguments);
    flush_output();
  } else {
    write_atomically(output, [&](std::ostream& out) { format.write(out, results, arguments); });
  }
  if (output != "-" || format.name != "terminal") {
    announce_shard_problems(results);
  }
  return arguments.has("--exit-zero") ? ExitStatus::passed : status;
}

Subcommand describe_report() {
  return {"report",
          "RESULTS...",
          "Merge saved results and write them in another format",
          {{"--format", "FORMAT",
            "What to write, if the name of --output does not say: " + join_parts(format_names(), ", "), "-f"},
           {"--output", "FILE", "Write here instead of to standard output", "-o"},
           {"--metric", "NAME", "Keep only this metric and whatever fails (repeatable)"},
           {"--better", "lower|higher", "The direction of the metrics that github-benchmark holds"},
           {"--partial", "", "Do not count a missing shard as an error"},
           {"--exit-zero", "", "Exit with 0 once the report is written, instead of with the run's status"},
           {"--quiet", "", "In the table, only the rows that fail", "-q"},
           {"--verbose", "", "In the table, every metric, the commands and the machine", "-v"}},
          report_command};
}

const Registration report_registration(describe_report);

}  // namespace
}  // namespace tandem
