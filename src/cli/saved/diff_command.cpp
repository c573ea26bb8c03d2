#include <algorithm>
#include <array>

#include "cli/job_options.hpp"
#include "cli/saved/saved_output.hpp"
#include "cli/saved/unpaired.hpp"
#include "cli/session.hpp"
#include "process/system.hpp"

namespace tandem {
namespace {

constexpr const char* weaker_evidence =
    "saved outputs are unpaired samples, compared with Welch's t. That is weaker evidence than `tandem "
    "compare` "
    "gives: the runs were not interleaved, so any drift of the machine between them reads as a change, and "
    "values from one process understate the noise between processes";

ExitStatus run_diff(const Arguments& arguments) {
  const HarnessSettings settings = saved_harness_settings(arguments);
  const auto& files = arguments.operands;
  if (files.size() != 2) {
    throw UsageError("two files are needed: tandem diff --harness NAME OLD_FILE NEW_FILE");
  }
  Job job{.name = files[1] == "-" ? settings.name : fs::path(files[1]).stem().string()};
  apply_job_options(arguments, job);
  check_outputs(arguments);
  const Observation old_cases = read_saved_output(settings, files[0]);
  const Observation new_cases = read_saved_output(settings, files[1]);
  if (old_cases.empty() && new_cases.empty()) {
    fail_filtered_out(settings, files[0] + " or " + files[1]);
  }
  BenchmarkRun run{.name = job.name,
                   .harness = settings.name,
                   .variants = {{"old", files[0]}, {"new", files[1]}},
                   .policy = job.policy,
                   .notes = {weaker_evidence}};
  // Nothing here is random or split up.
  run.policy.seed = 0;
  run.policy.shard = {};
  return publish({.run = timestamp_now(),
                  .started = timestamp_now(),
                  .benchmarks = {run},
                  .comparisons = compare_unpaired(run, old_cases, new_cases)},
                 arguments);
}

const Registration diff_registration([] {
  static constexpr std::array<std::string_view, 5> judging{"--name", "--threshold", "--metric",
                                                           "--report-only", "--fail-inconclusive"};
  auto options = harness_options();
  for (const auto& option : job_options()) {
    if (std::find(judging.begin(), judging.end(), option.name) != judging.end()) {
      options.push_back(option);
    }
  }
  for (const auto& option : output_options()) {
    options.push_back(option);
  }
  return Subcommand{"diff", "OLD_FILE NEW_FILE", "Compare two saved harness outputs, as unpaired samples",
                    options, run_diff};
});

}  // namespace
}  // namespace tandem
