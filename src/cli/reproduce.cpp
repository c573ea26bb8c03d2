#include "cli/reproduce.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/harness.hpp"
#include "process/system.hpp"
#include "text/quantities.hpp"
#include "text/regex.hpp"
#include "text/score_pattern.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

std::string to_command_line(const Job& job, std::size_t side) {
  const Policy& policy = job.policy;
  std::vector<std::string> words{driver_path(), "compare", "--name", job.name};
  const auto add = [&](const char* option, const std::string& value, bool wanted = true) {
    if (wanted && !value.empty()) {
      words.insert(words.end(), {option, value});
    }
  };
  const auto percent = [](double fraction) { return fmt::format("{:g}%", 100 * fraction); };
  add("--harness", job.harness.name, job.harness.name != HarnessSettings().name);
  add("--filter", job.harness.filter);
  for (const auto& score : job.harness.scores) {
    add("--score", to_string(score));
  }
  for (const auto& pattern : job.harness.success_patterns) {
    add("--success", pattern);
  }
  for (const auto& pattern : job.harness.failure_patterns) {
    add("--failure", pattern);
  }
  add("--threshold", percent(policy.threshold), policy.threshold != Policy().threshold);
  for (const auto& gate : policy.gates) {
    add("--metric", gate.threshold ? gate.metric + "=" + percent(*gate.threshold) : gate.metric);
  }
  add("--budget", policy.budget ? fmt::format("{:g}", policy.budget->count()) : "");
  add("--timeout", policy.timeout ? fmt::format("{:g}", policy.timeout->count()) : "");
  add("--rounds", policy.rounds ? std::to_string(*policy.rounds) : "");
  add("--samples", job.harness.samples ? std::to_string(*job.harness.samples) : "");
  add("--core", policy.core ? std::to_string(*policy.core) : "");
  add("--jobs", policy.jobs ? std::to_string(*policy.jobs) : "");
  add("--schedule", std::string(to_string(policy.schedule)), policy.schedule != Schedule::automatic);
  add("--seed", std::to_string(policy.seed));
  add("--directory", job.sides[side].command.directory);
  add("--file-size", job.file_size);
  add("--device", job.device);
  for (const auto& path : job.data) {
    add("--data", path, !job.device.empty());
  }
  for (const auto& [flag, set] : {std::pair{"--gc-log", !job.gc_log.empty()},
                                  {"--cache", job.cache_counters},
                                  {"--together", policy.together},
                                  {"--fail-inconclusive", policy.fail_inconclusive}}) {
    if (set) {
      words.emplace_back(flag);
    }
  }
  const bool one_launcher = job.sides[0].launcher == job.sides[side].launcher;
  add("--launcher", join_words(job.sides[side].launcher), one_launcher);
  for (const std::size_t which : {std::size_t{0}, side}) {
    const Side& shown = job.sides[job.sides[which].absent ? side : which];
    const Command command = one_launcher ? shown.command : shown.full_command();
    std::vector<std::string> line;
    for (const auto& [name, value] : command.environment) {
      line.push_back(name + "=" + value.value_or(""));
    }
    if (job.device.empty()) {
      line.insert(line.end(), job.emulator.begin(), job.emulator.end());
    }
    line.insert(line.end(), command.argv.begin(), command.argv.end());
    words.push_back(join_words(line));
  }
  return join_words(words);
}

}  // namespace

void add_reproduce_commands(const Job& job, Results& results) {
  // Only these harnesses list the very names that they report.
  const bool filters_by_case = make_harness(job.harness)->traits().short_samples;
  const Regex repeat_mark("^(.*?)( #[0-9]+)?$");
  for (auto& row : results.comparisons) {
    const auto side = std::find_if(job.sides.begin() + 1, job.sides.end(),
                                   [&](const Side& s) { return s.info.name == row.new_variant; });
    const bool troubled = row.fails || row.verdict == Verdict::regressed || row.verdict == Verdict::error;
    if (!row.gated || !troubled || side == job.sides.end()) {
      continue;
    }
    Job narrowed = job;
    if (const auto name = repeat_mark.captures(row.case_name);
        name && filters_by_case && row.case_name != job.name) {
      // The mark may also be part of the name itself.
      const std::string mark = row.case_name.substr((*name)[1].size());
      narrowed.harness.filter =
          "^" + escape_regex((*name)[1]) + (mark.empty() ? "" : "(" + mark + ")?") + "$";
    }
    narrowed.policy.together |= row.after_predecessors;
    narrowed.policy.threshold = row.threshold;
    narrowed.policy.gates.assign(job.policy.gates.empty() ? 0 : 1, {row.metric.name});
    row.reproduce =
        to_command_line(row.verdict == Verdict::error && row.case_name == job.name ? job : narrowed,
                        static_cast<std::size_t>(side - job.sides.begin()));
  }
}

}  // namespace tandem
