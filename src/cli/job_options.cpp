#include "cli/job_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <random>

#include "harness/harness.hpp"
#include "process/system.hpp"
#include "text/quantities.hpp"
#include "text/score_pattern.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

template <class Item, class Parse>
void append_parsed(const Arguments& arguments, const std::string& option, std::vector<Item>& to,
                   Parse parse) {
  for (const auto& text : arguments.values(option)) {
    to.push_back(parse(text, option));
  }
}

std::string as_given(const std::string& text, const std::string& /*option*/) { return text; }

void apply_gate_options(const Arguments& arguments, Policy& policy) {
  if (const auto text = arguments.value("--threshold")) {
    policy.threshold = parse_percent(*text, "--threshold");
  }
  if (arguments.has("--metric")) {
    policy.gates.clear();
  }
  append_parsed(arguments, "--metric", policy.gates, parse_gate);
  append_parsed(arguments, "--case-threshold", policy.case_thresholds, parse_case_threshold);
  append_parsed(arguments, "--accept", policy.accepted, as_given);
  policy.report_only |= arguments.has("--report-only");
  policy.fail_inconclusive |= arguments.has("--fail-inconclusive");
  policy.fail_fast |= arguments.has("--fail-fast");
}

void apply_sampling_options(const Arguments& arguments, Policy& policy) {
  if (const auto text = arguments.value("--budget")) {
    policy.budget = parse_seconds(*text, "--budget");
  }
  if (const auto text = arguments.value("--timeout")) {
    policy.timeout = parse_seconds(*text, "--timeout");
  }
  if (const auto text = arguments.value("--rounds")) {
    policy.rounds = static_cast<int>(parse_whole(*text, "--rounds", 1, 1000000));
  }
  if (const auto text = arguments.value("--schedule")) {
    policy.schedule = parse_schedule(*text);
  }
  if (const auto text = arguments.value("--core")) {
    policy.core = static_cast<int>(parse_whole(*text, "--core", 0, 1023));
  }
  if (const auto text = arguments.value("--jobs")) {
    policy.jobs = static_cast<int>(parse_whole(*text, "--jobs", 1, most_jobs));
  }
  policy.together |= arguments.has("--together");
  if (const auto text = arguments.value("--seed")) {
    policy.seed = parse_whole(*text, "--seed", 0, std::numeric_limits<std::uint64_t>::max());
  } else if (policy.seed == 0) {
    policy.seed = std::random_device()();
  }
  if (const auto text = arguments.value("--shard")) {
    policy.shard = parse_shard(*text, "--shard");
  } else if (const auto variable = environment_variable("TANDEM_SHARD")) {
    policy.shard = parse_shard(*variable, "TANDEM_SHARD");
  }
}

void apply_side_options(const Arguments& arguments, Side& side) {
  const auto launcher = split_words(arguments.value("--launcher").value_or(""));
  const auto words = split_words(arguments.value("--args").value_or(""));
  side.launcher.insert(side.launcher.begin(), launcher.begin(), launcher.end());
  side.command.argv.insert(side.command.argv.end(), words.begin(), words.end());
  if (const auto directory = arguments.value("--directory")) {
    side.command.directory = fs::absolute(*directory);
  }
}

void check_core(const Job& job) {
  const auto cores = allowed_cores();
  if (job.policy.core && job.device.empty() &&
      std::count(cores.begin(), cores.end(), *job.policy.core) == 0) {
    throw UsageError(
        fmt::format("core {} is not available; this process may use {} cores, numbered from {} to {}",
                    *job.policy.core, cores.size(), cores.front(), cores.back()));
  }
}

bool is_assignment(const std::string& word) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  const auto end = word.find_first_not_of(letters);
  return end != std::string::npos && end > 0 && word[end] == '=' && !is_digit(word[0]);
}

/// Leading NAME=value words set the environment, as in a shell.
Side side_from_line(const std::string& line, std::string name, bool launched) {
  Side side{.info = {.name = std::move(name)}};
  for (auto& word : split_words(line)) {
    if (side.command.argv.empty() && is_assignment(word)) {
      side.command.environment[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    } else {
      side.command.argv.push_back(std::move(word));
    }
  }
  if (side.command.argv.empty()) {
    throw UsageError(fmt::format("the command line for {} is empty; name a program", side.info.name));
  }
  std::error_code ignored;
  if (const std::string& program = side.command.argv[0];
      (launched || contains(program, "/")) && fs::is_regular_file(program, ignored)) {
    side.artifacts = {fs::absolute(program)};
  }
  return side;
}

/// An operator that a shell would have obeyed, and that the program gets as an argument instead.
std::optional<std::string> shell_operator_in(const std::string& line) {
  for (const auto& word : split_words(line)) {
    for (const char* known : {"|", "||", "&&", ";", "<", ">", ">>", ">/dev/null", "2>/dev/null", "2>&1"}) {
      if (word == known && contains(line + " ", " " + word + " ")) {
        return word;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Option> harness_options() {
  std::string names;
  for (const auto& name : harness_names()) {
    names += (names.empty() ? "" : ", ") + name;
  }
  return {{"--harness", "NAME", "How to run the program and read its results: " + names},
          {"--filter", "REGEX", "Only cases whose name this finds"},
          {"--score", "NAME[:UNIT[:lower|higher]]=REGEX", "For the regex harness: a score (repeatable)"},
          {"--success", "REGEX", "For the regex harness: a line that a good run prints (repeatable)"},
          {"--failure", "REGEX", "For the regex harness: a line that fails the run (repeatable)"}};
}

void apply_harness_options(const Arguments& arguments, HarnessSettings& settings) {
  settings.name = arguments.value("--harness").value_or(settings.name);
  settings.filter = arguments.value("--filter").value_or(settings.filter);
  for (const auto& text : arguments.values("--score")) {
    settings.scores.push_back(parse_score_pattern(text));
  }
  append_parsed(arguments, "--success", settings.success_patterns, as_given);
  append_parsed(arguments, "--failure", settings.failure_patterns, as_given);
}

std::vector<Option> job_options() {
  auto options = harness_options();
  options.insert(
      options.end(),
      {{"--name", "NAME", "What results call the benchmark (default: the last program's name)"},
       {"--threshold", "PERCENT", "The smallest change that counts (default 5%)"},
       {"--case-threshold", "REGEX=PERCENT", "Another threshold for matching cases (repeatable)"},
       {"--metric", "NAME[=PERCENT]", "Gate on this instead of time or score (repeatable)"},
       {"--accept", "REGEX", "Show matching regressions as accepted, without failing (repeatable)"},
       {"--report-only", "", "Show regressions without failing"},
       {"--fail-inconclusive", "", "Fail if a gate is still undecided at the end"},
       {"--fail-fast", "", "Stop at the first confirmed regression"},
       {"--budget", "SECONDS", "The most time to spend (default 60, more for large or slow suites)"},
       {"--timeout", "SECONDS", "The most time for one run (default 60, more for slow harnesses)"},
       {"--rounds", "N", "Take exactly N rounds instead of stopping when certain"},
       {"--samples", "N", "Samples in each launch, where the harness can take several"},
       {"--schedule", "auto|turns|shared|lockstep", "How the sides share the machine (default auto)"},
       {"--jobs", "N", "Measure N pairs at once, each on a core of its own (default: up to 2 in lockstep)"},
       {"--together", "", "Always run all cases in order, because some depend on earlier ones"},
       {"--core", "N", "Pin every run to this core"},
       {"--seed", "N", "Repeat the order of an earlier run"},
       {"--launcher", "WORDS", "Put before every command line, such as a VM and its options"},
       {"--args", "WORDS", "Append to every command line"},
       {"--directory", "DIR", "The programs' working directory"},
       {"--file-size", "PATH", "Also compare the size of this file, which each run writes"},
       {"--gc-log", "", "Also compare garbage collections of a Dart or Java VM"},
       {"--cache", "", "Also count instruction-cache and last-level cache events"},
       {"--device", "URL",
        "Run on ssh://[user@]host[:port][/dir], adb://[serial][/dir] or slurm://[partition]"},
       {"--data", "PATH", "A file or folder to stage on the device (repeatable)"},
       {"--shard", "K/N", "Measure only the Kth of N parts of the cases"}});
  return options;
}

void apply_job_options(const Arguments& arguments, Job& job) {
  apply_harness_options(arguments, job.harness);
  apply_gate_options(arguments, job.policy);
  apply_sampling_options(arguments, job.policy);
  if (const auto text = arguments.value("--samples")) {
    job.harness.samples = static_cast<int>(parse_whole(*text, "--samples", 1, 1000000));
  }
  job.name = arguments.value("--name").value_or(job.name);
  job.device = arguments.value("--device").value_or(job.device);
  job.file_size = arguments.value("--file-size").value_or(job.file_size);
  job.cache_counters |= arguments.has("--cache");
  if (arguments.has("--gc-log") && job.gc_log.empty()) {
    job.gc_log = "auto";
  }
  for (const auto& path : arguments.values("--data")) {
    job.data.push_back(fs::absolute(path));
  }
  for (auto& side : job.sides) {
    apply_side_options(arguments, side);
  }
  check_core(job);
}

Job job_from_command_lines(const Arguments& arguments) {
  const auto& lines = arguments.operands;
  if (lines.size() < 2) {
    throw UsageError("two command lines are needed, each in quotes: 'OLD' 'NEW'");
  }
  Job job;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string name = i == 0 ? "old" : i == 1 ? "new" : fmt::format("new{}", i);
    job.sides.push_back(side_from_line(lines[i], name, arguments.has("--launcher")));
  }
  for (const auto& line : lines) {
    if (const auto word = shell_operator_in(line); word && job.notes.empty()) {
      job.notes.push_back(fmt::format(
          "no shell runs the commands, so '{}' was passed as an argument; for a shell, write sh -c \"...\"",
          *word));
    }
  }
  job.name = fs::path(job.sides.back().command.argv[0]).filename();
  apply_job_options(arguments, job);
  return job;
}

}  // namespace tandem
