#include "project/command_lines.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "harness/harness.hpp"
#include "process/system.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

bool is_assignment(const std::string& word) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  const auto end = word.find_first_not_of(letters);
  return end != std::string::npos && end > 0 && word[end] == '=' && !is_digit(word[0]);
}

/// Leading NAME=value words set the environment, as in a shell.
Side side_from_line(const std::string& line, std::string name) {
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
  return side;
}

/// The program would get a shell's operator as an argument, and so do other work than the user meant.
void refuse_shell_operators(const std::string& line) {
  static const Regex token(R"((?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)");
  static const Regex shell_operator(R"(^(?:[0-9&]?[<>](?!\w+>)|\||&&|&$|[\w./]+(?:;$|>|<(?!.*>))|;$))");
  for (const auto& word : token.all_captures(line)) {
    if (shell_operator.search(word[0])) {
      throw UsageError(
          fmt::format("no shell runs the commands, so '{}' would be an argument; quote it if it is one, "
                      "feed a file with --input, or else write: {}",
                      word[0], "sh -c " + quote_word(line)));
    }
  }
}

/// The reverse of side_from_line.
std::string line_of(const Job& job, const Side& side, bool with_launcher) {
  const Command command = with_launcher ? side.full_command() : side.command;
  std::vector<std::string> words;
  for (const auto& [name, value] : command.environment) {
    words.push_back(name + "=" + value.value_or(""));
  }
  if (job.device.empty()) {
    words.insert(words.end(), job.emulator.begin(), job.emulator.end());
  }
  words.insert(words.end(), command.argv.begin(), command.argv.end());
  return join_words(words);
}

/// As people would type it.
std::string driver_word() {
  std::error_code ignored;
  const auto on_path = find_program("tandem");
  return on_path && fs::equivalent(*on_path, driver_path(), ignored) ? "tandem"
                                                                     : driver_path().generic_string();
}

std::string declared_command_line(const Job& job, const Comparison& row) {
  std::vector<std::string> words{driver_word(), "compare"};
  words.insert(words.end(), row.after_predecessors ? 1 : 0, "--together");
  words.insert(words.end(), job.declared_as.begin(), job.declared_as.end());
  if (row.case_name != job.name && row.case_name != whole_program) {
    words.insert(words.end(), row.case_name.starts_with('-') ? 1 : 0, "--");
    words.push_back(row.case_name);
  }
  return join_words(words);
}

/// The command that compares one side with the first. It leaves out what could hide or skip the row.
std::string to_command_line(Job job, std::size_t side) {
  job.sides = {job.sides[job.sides[0].absent ? side : 0], job.sides[side]};
  const bool one_launcher = job.sides[0].launcher == job.sides[1].launcher;
  std::vector<std::string> lines;
  for (Side& one : job.sides) {
    lines.insert(lines.end(), one.versus.empty() ? 0 : 1, "--versus=" + one.versus);
    lines.insert(lines.end(), one.versus.empty() || &one != job.sides.data() ? 1 : 0,
                 line_of(job, one, !one_launcher));
    one.launcher.resize(one_launcher ? one.launcher.size() : 0);
  }
  job.data.resize(job.device.empty() ? 0 : job.data.size());
  job.policy.case_thresholds.clear();
  job.policy.accepted.clear();
  job.policy.report_only = job.policy.fail_fast = false;
  job.policy.shard = {};

  std::vector<std::string> words = flags_of(job);
  words.insert(words.begin(), {driver_word(), "compare"});
  words.insert(words.end(), lines.begin(), lines.end());
  return join_words(words);
}

}  // namespace

Job job_from_command_lines(const std::vector<std::string>& lines, const JobSettings& settings) {
  if (lines.size() < 2) {
    throw UsageError("two command lines are needed, each in quotes: 'OLD' 'NEW'");
  }
  Job job = new_job();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string name = i == 0 ? "old" : i == 1 ? "new" : fmt::format("new{}", i);
    job.sides.push_back(side_from_line(lines[i], name));
  }
  std::ranges::for_each(lines, refuse_shell_operators);
  job.name = fs::path(job.sides.back().command.argv[0]).filename().generic_string();
  settings.apply_to(job);
  for (Side& side : job.sides) {
    const std::string& given = side.command.argv[0];
    const fs::path program = names_a_folder(given) ? find_program(given).value_or(given) : fs::path(given);
    if (std::error_code ignored;
        (!side.launcher.empty() || names_a_folder(given)) && fs::is_regular_file(program, ignored)) {
      side.artifacts = {fs::absolute(program)};
    }
  }
  return job;
}

void narrow_to_case(Job& job, const std::string& case_name) {
  static const Regex repeat_mark("^(.*?)( #[0-9]+)?$");
  const auto name = repeat_mark.captures(case_name);
  if (name && traits_of(job.harness).selects_by_name) {
    // The mark may also be part of the name itself.
    const std::string mark = case_name.substr((*name)[1].size());
    job.harness.filter = "^" + escape_regex((*name)[1]) + (mark.empty() ? "" : "(" + mark + ")?") + "$";
  }
}

void add_reproduce_commands(const Job& job, Results& results) {
  for (auto& row : results.comparisons) {
    const auto side = std::find_if(job.sides.begin() + 1, job.sides.end(),
                                   [&](const Side& s) { return s.info.name == row.new_variant; });
    const bool troubled = row.fails || row.verdict == Verdict::regressed || row.verdict == Verdict::error ||
                          row.verdict == Verdict::inconclusive;
    if (!row.gated || !troubled || side == job.sides.end()) {
      continue;
    }
    if (!job.declared_as.empty()) {
      row.reproduce = declared_command_line(job, row);
      continue;
    }
    Job narrowed = job;
    if (row.case_name != job.name && row.case_name != whole_program && side->versus.empty()) {
      narrow_to_case(narrowed, row.case_name);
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
