#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/job_options.hpp"
#include "cli/session.hpp"
#include "harness/swift_output.hpp"
#include "process/files.hpp"
#include "process/system.hpp"
#include "schema/results_merge.hpp"
#include "text/quantities.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

constexpr std::array<std::string_view, 3> swift_levels{"O", "Osize", "Onone"};

std::vector<std::string> chosen_levels(const Arguments& arguments) {
  std::vector<std::string> levels;
  for (const auto level : swift_levels) {
    if (arguments.has(fmt::format("--{}", level))) {
      levels.emplace_back(level);
    }
  }
  return levels.empty() ? std::vector<std::string>(swift_levels.begin(), swift_levels.end()) : levels;
}

fs::path result_table_path(const fs::path& folder, const std::string& level) {
  return folder / ("result_" + level);
}

Side smoke_side(const std::string& name, const fs::path& given, const std::string& level) {
  const fs::path folder = fs::absolute(given);
  const fs::path program = folder / "bin" / ("Benchmark_" + level);
  if (!find_program(program)) {
    throw UsageError(fmt::format("{} has no program bin/Benchmark_{}; {}", given.string(), level,
                                 fs::is_directory(folder / "bin")
                                     ? "build it, or choose levels with -O, -Osize and -Onone"
                                     : "name a benchmark build directory"));
  }
  require_writable(result_table_path(folder, level));
  const fs::path libraries = folder / "lib";
  std::string search_path = fmt::format("{}:{}", (libraries / "swift/linux").string(), libraries.string());
  if (const auto inherited = environment_variable("LD_LIBRARY_PATH")) {
    search_path += ":" + *inherited;
  }
  return {.info = {.name = name, .command = quote_word(given.string())},
          .command = {.argv = {program},
                      .environment = {{"LD_LIBRARY_PATH", search_path},
                                      {"DYLD_LIBRARY_PATH", libraries / "swift/macos"}}},
          .artifacts = {program}};
}

Job smoke_job(const Arguments& arguments, const std::string& level) {
  const auto samples = parse_whole(arguments.value("--num-samples").value_or("3"), "-num-samples", 1, 10000);
  Job job{.name = level,
          .sides = {smoke_side("old", arguments.operands[0], level),
                    smoke_side("new", arguments.operands[1], level)},
          .harness = {.name = "swift", .samples = static_cast<int>(samples)}};
  apply_job_options(arguments, job);
  return job;
}

ExitStatus run_smoke(const Arguments& arguments) {
  const auto& folders = arguments.operands;
  if (folders.size() != 2) {
    throw UsageError("two build directories are needed: tandem smoke OLD_DIR NEW_DIR");
  }
  // Every level is checked before the first is measured.
  const auto levels = chosen_levels(arguments);
  std::vector<Job> jobs;
  for (const auto& level : levels) {
    jobs.push_back(smoke_job(arguments, level));
    jobs.back().policy.false_alarm_rate /= static_cast<double>(levels.size());
  }
  check_outputs(arguments);
  std::vector<Results> parts;
  for (const auto& job : jobs) {
    const Results& results = parts.emplace_back(run_job(job, arguments));
    if (results.benchmarks.front().interrupted) {
      break;
    }
    write_atomically(result_table_path(folders[0], job.name),
                     swift_result_table(results, WhichSide::old_side));
    write_atomically(result_table_path(folders[1], job.name),
                     swift_result_table(results, WhichSide::new_side));
  }
  return publish(merge_results(std::move(parts), ExpectedShards::any), arguments);
}

std::vector<Option> smoke_options() {
  static constexpr std::array<std::string_view, 12> shared{
      "--filter", "--threshold", "--case-threshold", "--accept",   "--report-only", "--fail-inconclusive",
      "--budget", "--timeout",   "--rounds",         "--schedule", "--core",        "--seed"};
  std::vector<Option> options;
  options.reserve(swift_levels.size());
  for (const auto level : swift_levels) {
    options.push_back({fmt::format("--{}", level), "",
                       fmt::format("Compare bin/Benchmark_{} (default: all three)", level)});
  }
  options.push_back({"--num-samples", "N", "Samples of each test in each launch (default 3)"});
  for (const auto& option : job_options()) {
    if (std::find(shared.begin(), shared.end(), option.name) != shared.end()) {
      options.push_back(option);
    }
  }
  for (const auto& option : output_options()) {
    options.push_back(option);
  }
  return options;
}

const Registration smoke_registration([] {
  return Subcommand{.name = "smoke",
                    .operands = "OLD_DIR NEW_DIR",
                    .summary = "Compare two Swift benchmark build directories at each optimisation level",
                    .options = smoke_options(),
                    .run = run_smoke,
                    .single_dash = true};
});

}  // namespace
}  // namespace tandem
