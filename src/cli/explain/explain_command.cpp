#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <set>

#include "cli/ctest/project.hpp"
#include "cli/job_options.hpp"
#include "cli/session.hpp"
#include "explain/explain.hpp"
#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/quantities.hpp"
#include "text/regex.hpp"

namespace tandem {
namespace {

constexpr std::size_t most_cases_explained = 5;
constexpr std::size_t explained_output_lines = 20;

/// Time is measured only to say whether instructions account for it, which needs no great precision.
constexpr Seconds explain_budget(10);

/// Without -B, one operand is a declared benchmark and more are command lines.
bool is_declared(const Arguments& arguments) {
  return arguments.has("--build-dir") || arguments.operands.size() == 1;
}

Job job_to_explain(const Arguments& arguments) {
  const bool declared = is_declared(arguments);
  if (arguments.operands.empty() || (declared && arguments.operands.size() > 2)) {
    throw UsageError("give two command lines, or -B BUILD with a benchmark and optionally one of its cases");
  }
  if (!declared) {
    return job_from_command_lines(arguments);
  }
  const Plan plan = open_plan(arguments);
  const Declaration& benchmark = find_benchmark(plan, arguments.operands[0]);
  const std::vector<std::string> configs = benchmark.values("CONFIGS");
  const std::string config = arguments.value("--build-type").value_or(configs.empty() ? "" : configs.front());
  Job job = prepare_job(plan, benchmark, compared_variants(benchmark), config);
  job.policy.budget.reset();
  apply_job_options(arguments, job);
  if (arguments.operands.size() == 2) {
    job.harness.filter = "^" + escape_regex(arguments.operands[1]) + "$";
  }
  return job;
}

/// The first row of each case and variant that was measured on both sides; those that moved most come first.
std::vector<Comparison> rows_to_explain(const Results& results) {
  std::vector<Comparison> rows;
  std::set<std::pair<std::string, std::string>> seen;
  for (const Comparison& row : results.comparisons) {
    if (row.old_value && row.new_value && is_explainable(row.metric) &&
        seen.emplace(row.case_name, row.new_variant).second) {
      rows.push_back(row);
    }
  }
  std::ranges::stable_sort(rows, std::greater{}, [](const Comparison& row) {
    return std::tuple(row.verdict == Verdict::regressed, has_moved(row), std::abs(row.change.value_or(0)));
  });
  return rows;
}

std::string explained_figures(const Comparison& row) {
  const Figures figures = figures_of(row);
  return fmt::format("{:<13} {} -> {}  {}", row.metric.name, figures.old_value, figures.new_value,
                     join_parts({figures.change, row.metric.exact ? "" : figures.interval}, " "));
}

void print_explanation(const Comparison& row, const Explanation& explanation) {
  const Comparison& counted = explanation.instructions;
  Lines lines;
  if (row.metric.name != counted.metric.name) {
    lines.push_back(fmt::format("{}  {}", explained_figures(row), to_string(row.verdict)));
  }
  lines.push_back(fmt::format("{}  {}", explained_figures(counted), counted.notes.front()));
  const Lines functions = counted.functions.empty() ? Lines{"no function's instructions moved"}
                                                    : describe_functions(counted.functions);
  lines.insert(lines.end(), functions.begin(), functions.end());
  lines.insert(lines.end(), explanation.notes.begin(), explanation.notes.end());
  std::cout << join_parts(printable_lines(row.case_name), " ") << ": " << row.old_variant << " -> "
            << row.new_variant << "\n  " << join_parts(lines, "\n  ") << std::endl;
}

/// Puts the explanation into the results, beside the row that it is about.
void record_explanation(Results& results, const Comparison& explained, Explanation explanation) {
  const auto row = std::ranges::find_if(results.comparisons, [&](const Comparison& other) {
    return other.case_name == explained.case_name && other.new_variant == explained.new_variant &&
           other.metric.name == explained.metric.name;
  });
  row->functions = std::exchange(explanation.instructions.functions, {});
  row->notes.insert(row->notes.end(), explanation.notes.begin(), explanation.notes.end());
  const bool counted = std::ranges::any_of(results.comparisons, [&](const Comparison& other) {
    return other.case_name == explained.case_name && other.new_variant == explained.new_variant &&
           other.metric.name == "instructions";
  });
  if (!counted) {
    results.comparisons.insert(row + 1, std::move(explanation.instructions));
  }
}

void explain_rows(const Job& job, const Arguments& arguments, std::size_t most_functions, Results& results) {
  const std::vector<Comparison> rows = rows_to_explain(results);
  const auto moved = static_cast<std::size_t>(std::ranges::count_if(rows, has_moved));
  const std::size_t count = std::min(moved > 0 ? moved : rows.size(), most_cases_explained);
  const auto executor = make_executor(job);
  Profiler profiler(job, *executor, {});
  for (const Comparison& row : std::span(rows).first(count)) {
    Explanation explanation = explain_row(profiler, job, row);
    auto& functions = explanation.instructions.functions;
    functions.resize(std::min(functions.size(), most_functions));
    if (!arguments.has("--quiet")) {
      print_explanation(row, explanation);
    }
    record_explanation(results, row, std::move(explanation));
  }
  if (count < rows.size() && !arguments.has("--quiet")) {
    std::cout << count_of(rows.size() - count, "other case") << " not profiled; choose one with --filter\n";
  }
}

ExitStatus run_explain(const Arguments& arguments) {
  const auto most_functions = parse_whole(arguments.value("--top").value_or("10"), "--top", 1, 100000);
  check_outputs(arguments);
  Job job = job_to_explain(arguments);
  if (const auto why = why_not_explained(job)) {
    throw Error(*why);
  }
  job.policy.budget = job.policy.budget.value_or(explain_budget);
  job.policy.report_only = true;
  job.policy.fail_inconclusive = false;
  if (std::ranges::none_of(job.policy.gates,
                           [](const Gate& gate) { return is_explainable({gate.metric}); })) {
    job.policy.gates.clear();
  }
  const auto lock = is_declared(arguments) ? lock_machine(job) : std::nullopt;
  Results results = run_job(job, arguments);
  if (rows_to_explain(results).empty()) {
    publish(results, arguments);
    throw Error("no case was measured on both sides, so there is nothing to explain");
  }
  // The table is left out, but for the rows that failed.
  Arguments quietly = arguments;
  quietly.options.erase("--verbose");
  quietly.options.try_emplace("--quiet");
  try {
    explain_rows(job, arguments, most_functions, results);
  } catch (const RunFailure& error) {
    publish(results, quietly);
    throw Error(job.sides[error.side].info.name + ": " +
                join_parts(describe_failure(error.failure, explained_output_lines), "\n  "));
  }
  return publish(results, quietly);
}

Subcommand explain_subcommand() {
  std::vector<Option> options{
      {"--top", "N", "List this many functions for each case (default 10)"},
      {"--build-type", "CONFIG", "Of a declared benchmark (default: the first of its CONFIGS)"}};
  for (const auto& more : {plan_options(), job_options(), output_options()}) {
    options.insert(options.end(), more.begin(), more.end());
  }
  return {"explain", "'OLD' 'NEW' ['MORE'...] | -B BUILD BENCHMARK [CASE]",
          "List the functions whose instructions moved most", std::move(options), run_explain};
}

const Registration explain_registration(explain_subcommand);

}  // namespace
}  // namespace tandem
