#include <algorithm>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/scoreboard.hpp"
#include "process/signals.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

std::vector<std::string> words_of(const Arguments& arguments, const std::string& option) {
  std::vector<std::string> words;
  for (const auto& line : arguments.values(option)) {
    std::ranges::copy(split_words(line), std::back_inserter(words));
  }
  return words;
}

/// Those that change what is run, and so belong in a command that repeats it.
Options scoring_options() {
  return lone_job_options() +
         Options{{"--launcher-args", "WORDS", "Options for the launcher, such as a VM's (repeatable)"},
                 {"--harness-args", "WORDS", "Options for the benchmark's own harness (repeatable)"},
                 {"--repeat", "N", "Run each benchmark N times and keep the median (default 1)"}};
}

std::string rerun_line(const Arguments& arguments, const Project& project, const Benchmark& benchmark) {
  auto words = given_words(arguments, Options{{"--config"}} + scoring_options());
  words.insert(words.begin(), {"tandem", "run", "-B", project.build_dir.generic_string()});
  if (benchmark.id().starts_with('-')) {
    words.emplace_back("--");
  }
  words.push_back(benchmark.id());
  return join_words(words);
}

ExitStatus run_command(const Arguments& arguments) {
  const ScoreRequest request{
      .selection = selection_of(arguments),
      .choice = lone_choice_of(arguments),
      .repeat = static_cast<int>(arguments.whole("--repeat", 1, 1'000'000).value_or(1)),
      .launcher_args = words_of(arguments, "--launcher-args"),
      .harness_args = words_of(arguments, "--harness-args"),
      .json_file = arguments.value("--result-file"),
      .csv_file = arguments.value("--result-csv")};
  const Plan plan = open_fresh_plan(arguments);
  Scoreboard board(
      widest_id(select_benchmarks(plan, request.selection)), terminal_style(arguments),
      [&](const Benchmark& benchmark) { return rerun_line(arguments, plan.project, benchmark); });
  const ScoreTotals totals = run_scoring(*open_workshop(arguments), plan, request, board);
  check_interrupt();
  return totals.status();
}

const Registration run_registration([] {
  const Options output{{"--result-file", "FILE", "Write {group: {benchmark: score}} as JSON"},
                       {"--result-csv", "FILE", "Write each 'group;' and its 'name; score;' lines"},
                       {"--quiet", "", "Print only what fails", "-q"},
                       {"--verbose", "", "Also print each command before it runs", "-v"}};
  return Subcommand{"run", selection_operands, "Score a project's declared benchmarks",
                    selection_options() + scoring_options() + output, run_command};
});

}  // namespace
}  // namespace tandem
