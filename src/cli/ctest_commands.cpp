// The commands behind the tests that the CMake modules register.
#include <fmt/core.h>
#include <algorithm>
#include <iostream>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "process/system.hpp"
#include "report/annotations.hpp"
#include "report/cdash.hpp"
#include "text/quantities.hpp"
#include "text/shell.hpp"
#include "variant/store.hpp"
#include "workflow/ctest_run.hpp"
#include "workflow/gate.hpp"

namespace tandem {
namespace {

/// CTest tells a test nothing about `-T Test`, but in that mode its log is named after the dashboard's tag.
bool in_dashboard(const fs::path& build_dir) {
  std::error_code missing;
  return std::ranges::any_of(fs::directory_iterator(build_dir / "Testing" / "Temporary", missing),
                             [](const fs::directory_entry& entry) {
                               const auto name = entry.path().filename().generic_string();
                               return name.starts_with("LastTest_") &&
                                      name.find(".log.tmp") != std::string::npos;
                             });
}

TerminalStyle ctest_style(const Arguments& arguments) {
  TerminalStyle style = terminal_style(arguments);
  style.way_to_more =
      fmt::format("tandem report {} --verbose", quote_word(arguments.required("--build-dir")));
  return style;
}

ExitStatus set_up_run(const Arguments& arguments) {
  CtestRun(arguments.required("--build-dir")).begin();
  try {
    restore_plan(arguments.required("--build-dir"));
    refresh_plan(open_plan(arguments).project);
  } catch (const Error& error) {
    // A failed fixture would show as skipped benchmarks. Each one meets the fault itself, and fails.
    std::cout << error.what() << '\n';
  }
  return ExitStatus::passed;
}

ExitStatus test_benchmark(const Arguments& arguments) {
  const CtestRun run(arguments.required("--build-dir"));
  run.join();
  const auto plan = open_plan(arguments);
  const GateRequest request{.benchmark = arguments.required("--benchmark"),
                            .config = arguments.value("--build-type").value_or(""),
                            .part = parse_shard(arguments.value("--part").value_or("1/1"), "--part"),
                            .ci_shard = environment_variable("TANDEM_SHARD").value_or("1/1"),
                            .accepted = environment_variable("TANDEM_ACCEPT").value_or(""),
                            .narrowing = {environment_variable("TANDEM_FILTER").value_or("")},
                            .is_asked_for = read_ctest_call(plan.project.source_dir).selects_tests};
  const GateOutcome pending = pending_outcome(plan, request);
  run.record(pending.place, pending.results);
  const GateOutcome outcome = run_gate(*open_workshop(arguments), plan, request);
  run.record(outcome.place, outcome.results);
  publish(outcome.results, arguments, ctest_style(arguments));
  if (in_dashboard(plan.project.build_dir)) {
    std::cout << "CTEST_FULL_OUTPUT\n";
    write_cdash_measurements(std::cout, outcome.results);
  }
  return outcome.status();
}

ExitStatus report_run(const Arguments& arguments) {
  const CtestRun run(arguments.required("--build-dir"));
  run.take_unreported();
  const auto results = run.finish(/*ended=*/true);
  if (!results) {
    std::cout << "no benchmark ran\n";
    return ExitStatus::skipped;
  }
  const auto page = run.file("report.html");
  std::cout << "The report is " << page.generic_string() << '\n';
  const auto plan = open_plan(arguments);
  if (in_dashboard(plan.project.build_dir)) {
    write_cdash_attachment(std::cout, page);
  }
  Store(plan.project).prune();
  // Another CI job may have had the wanted cases, which only the merge can tell.
  const bool is_whole =
      parse_shard(environment_variable("TANDEM_SHARD").value_or("1/1"), "TANDEM_SHARD").count == 1;
  const bool is_empty = std::ranges::all_of(
      results->comparisons, [](const Comparison& row) { return row.verdict == Verdict::skipped; });
  if (const auto filter = environment_variable("TANDEM_FILTER"); filter && is_empty && is_whole) {
    throw UsageError(fmt::format(
        "nothing was measured with TANDEM_FILTER, '{}'; it is searched in <benchmark>/<case>", *filter));
  }
  return ExitStatus::passed;
}

/// Runs after every ctest, so it is silent unless this one measured something, and it never fails the run.
ExitStatus summarise_run(const Arguments& arguments) {
  try {
    const CtestRun run(arguments.required("--build-dir"));
    if (run.take_unreported()) {  // CTest has left out the last fixture
      run.finish(/*ended=*/false);
      Store(open_plan(arguments).project).prune();
    }
    if (const auto results = run.take_unshown() && !arguments.has("--quiet") ? run.results() : std::nullopt) {
      std::cout << '\n';
      const CtestCall call = read_ctest_call(open_plan(arguments).project.source_dir);
      write_summary(std::cout, run.unprinted_results(call).value_or(Results()), *results,
                    ctest_style(arguments));
      std::cout << "Results: " << run.file("results.json").generic_string() << " and junit.xml\n";
      if (environment_variable("GITHUB_ACTIONS") == "true") {
        write_github_annotations(std::cout, *results);
      }
    }
  } catch (const std::exception& error) {
    std::cout << "tandem: no summary: " << error.what() << '\n';
  }
  return ExitStatus::passed;
}

Subcommand ctest_step(const char* name, const char* summary, ExitStatus (*run)(const Arguments&)) {
  return {.name = name, .summary = summary, .options = plan_options(), .run = run, .internal = true};
}

const Registration setup_step([] { return ctest_step("ctest-setup", "Begin a CTest run", set_up_run); });
const Registration report_step([] { return ctest_step("ctest-report", "End a CTest run", report_run); });
const Registration summary_step([] {
  auto command = ctest_step("ctest-summary", "Print a CTest run's table", summarise_run);
  command.options.push_back({"--quiet", "", "Only complete the run's files"});
  return command;
});
const Registration benchmark_step([] {
  auto command = ctest_step("ctest-benchmark", "Compare a declared benchmark's variants", test_benchmark);
  command.options.push_back({"--benchmark", "NAME", "The benchmark, as NAME or GROUP:NAME"});
  command.options.push_back({"--build-type", "CONFIG", "One of its CONFIGS"});
  command.options.push_back({"--part", "K/N", "One of its SHARDS"});
  command.options = command.options + output_options();
  return command;
});

}  // namespace
}  // namespace tandem
