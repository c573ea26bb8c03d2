// The table of a job's options. After a change here, build the target `regenerate`.
#include <fmt/core.h>
#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <set>

#include "harness/harness.hpp"
#include "project/option_values.hpp"
#include "text/quantities.hpp"
#include "text/score_pattern.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr const char* percent_pattern = "[0-9.,]+ *%?$";

/// Adapts one of the parsers in text/quantities.hpp.
template <class T>
auto parsed_by(T (*parse)(std::string_view, std::string_view)) {
  return [parse](const std::string& text, const Given& given) { return parse(text, given.spelling); };
}

std::string as_percent(double fraction) { return fmt::format("{:g}%", 100 * fraction); }

template <class T = std::string>
ValueKind<T> text(const char* name) {
  return {name, [](const std::string& word, const Given&) { return T(word); },
          [](const T& word) {
            if constexpr (std::is_same_v<T, fs::path>) {
              return word.generic_string();
            } else {
              return word;
            }
          }};
}

template <class T = int>
ValueKind<T> whole(std::uint64_t least, std::uint64_t most) {
  return {"N",
          [=](const std::string& word, const Given& given) {
            return static_cast<T>(parse_whole(word, given.spelling, least, most));
          },
          [](T number) { return std::to_string(number); }};
}

ValueKind<double> percent() {
  return {"PERCENT", parsed_by(parse_percent), as_percent, std::string("^") + percent_pattern,
          "a percentage such as 5%"};
}

ValueKind<Seconds> seconds() {
  return {"SECONDS", parsed_by(parse_seconds),
          [](Seconds time) { return fmt::format("{:g}", time.count()); }};
}

ValueKind<fs::path> full_path() {
  return {"PATH",
          [](const std::string& word, const Given& given) {
            return fs::absolute(given.folder / word).lexically_normal();
          },
          [](const fs::path& path) { return path.generic_string(); }};
}

ValueKind<ScorePattern> score() {
  return {"NAME[:UNIT[:lower|higher]]=REGEX",
          [](const std::string& word, const Given&) { return parse_score_pattern(word); },
          [](const ScorePattern& pattern) { return to_string(pattern); }};
}

ValueKind<Gate> gate() {
  return {"NAME[=PERCENT]", parsed_by(parse_gate), [](const Gate& one) {
            return one.metric + (one.threshold ? "=" + as_percent(*one.threshold) : "");
          }};
}

ValueKind<CaseThreshold> case_threshold() {
  return {"REGEX=PERCENT", parsed_by(parse_case_threshold),
          [](const CaseThreshold& rule) { return rule.pattern + "=" + as_percent(rule.threshold); },
          std::string(".=") + percent_pattern, "<regex>=<percent>"};
}

ValueKind<Schedule> schedule() {
  const auto names = fmt::format("{}", fmt::join(schedule_names, "|"));
  return {names, [](const std::string& word, const Given&) { return parse_schedule(word); },
          [](Schedule chosen) { return std::string(to_string(chosen)); }, "^(" + names + ")$",
          fmt::format("one of {}", fmt::join(schedule_names, ", "))};
}

ValueKind<int> layouts() {
  return {"N|OFF",
          [](const std::string& word, const Given& given) {
            return lower_case(word) == "off"
                       ? 0
                       : static_cast<int>(parse_whole(word, given.spelling + ", unless it is OFF,",
                                                      least_layouts, most_layouts));
          },
          [](int count) { return count == 0 ? "OFF" : std::to_string(count); }, "^([0-9]+|OFF|off)$",
          "a number or OFF"};
}

ValueKind<Shard> shard() {
  return {"K/N", parsed_by(parse_shard),
          [](Shard part) { return fmt::format("{}/{}", part.index, part.count); }};
}

ValueKind<std::string> gc_runtime() {
  auto kind = text("auto|dart|jvm");
  kind.pattern = "^(" + kind.name + ")$";
  kind.expected = "auto, dart or jvm";
  return kind;
}

/// The gates on a command line replace those of a declaration.
JobOption replacing_gates(JobOption gates) {
  gates.apply = [add = gates.apply](Job& job, const Given& given) {
    job.policy.gates.clear();
    add(job, given);
  };
  return gates;
}

/// Zero is a seed like any other.
JobOption always_printed_seed(JobOption seed) {
  seed.print = [](const Job& job) { return std::vector{std::to_string(job.policy.seed)}; };
  return seed;
}

/// Unlike its keyword, this flag takes no value.
JobOption gc_log_flag(const char* flag, const char* help) {
  return {.flag = flag,
          .help = help,
          .apply = [](Job& job, const Given&) { job.gc_log = job.gc_log.empty() ? "auto" : job.gc_log; },
          .print = [](const Job& job) { return std::vector<std::string>(job.gc_log.empty() ? 0 : 1); }};
}

/// A flag that changes every side. In CMake such things belong to the Program.
JobOption on_sides(const char* flag, const char* value_name, const char* help,
                   void (*apply)(Side&, const std::string&), std::string (*print)(const Side&)) {
  return {.flag = flag,
          .help = help,
          .takes = Takes::one,
          .value_name = value_name,
          .apply =
              [apply](Job& job, const Given& given) {
                for (Side& side : job.sides) {
                  apply(side, given.values.back());
                }
              },
          .print =
              [print](const Job& job) {
                const std::string value =
                    print == nullptr || job.sides.empty() ? "" : print(job.sides.back());
                return std::vector(value.empty() ? 0 : 1, value);
              }};
}

/// A flag for one of the steps. A shell runs its value, which costs nothing since it is not timed.
JobOption step_flag(const char* flag, std::vector<std::string> Steps::*step, const std::string& when) {
  const auto apply = [step](Job& job, const Given& given) {
    const auto& lines = given.values;
    if (lines.size() > 1 && !job.sides.empty() && lines.size() != job.sides.size()) {
      throw UsageError(fmt::format("{} is given {} times for {} sides; give it once, or once for each side",
                                   given.spelling, lines.size(), job.sides.size()));
    }
    for (std::size_t side = 0; side < job.sides.size(); ++side) {
      const std::string& line = lines[std::min(side, lines.size() - 1)];
      auto& words = job.sides[side].steps.*step = conventions().shell;
      words.resize(line.empty() ? 0 : words.size() + 1, line);
    }
  };
  const auto print = [step](const Job& job) {
    std::vector<std::string> lines;
    for (const Side& side : job.sides) {
      const auto& words = side.steps.*step;
      lines.push_back(
          !words.empty() && std::ranges::equal(std::span(words).first(words.size() - 1), conventions().shell)
              ? words.back()
              : join_words(words));
    }
    if (!lines.empty() && std::ranges::count(lines, lines.front()) == std::ssize(lines)) {
      lines.resize(lines.front().empty() ? 0 : 1);
    }
    return lines;
  };
  return {.flag = flag,
          .help = fmt::format("An untimed shell command to run {}, for all sides or for each in turn", when),
          .takes = Takes::many,
          .value_name = "COMMAND",
          .apply = apply,
          .print = print};
}

void name_sides(Job& job, const Given& given) {
  const auto& names = given.values;
  if (!job.sides.empty() && names.size() > job.sides.size()) {
    throw UsageError(fmt::format("{} is given {} times for {} sides; give it once for each", given.spelling,
                                 names.size(), job.sides.size()));
  }
  std::set<std::string> seen{""};
  for (std::size_t side = 0; side < job.sides.size(); ++side) {
    std::string& name = job.sides[side].info.name;
    name = side < names.size() ? names[side] : name;
    if (!seen.insert(name).second) {
      throw UsageError(fmt::format("{} '{}' does not tell the sides apart; give each a name of its own",
                                   given.spelling, name));
    }
  }
  job.view = View::ranking;
}

ValueKind<int> exit_code() {
  auto kind = whole(0, 255);
  kind.pattern = "^[0-9]+$";
  kind.expected = "numbers from 0 to 255";
  return kind;
}

void put_launcher(Side& side, const std::string& line) {
  const auto words = split_words(line);
  side.launcher.insert(side.launcher.begin(), words.begin(), words.end());
}

void put_args(Side& side, const std::string& line) {
  const auto words = split_words(line);
  side.command.argv.insert(side.command.argv.end(), words.begin(), words.end());
}

void put_directory(Side& side, const std::string& folder) { side.command.directory = fs::absolute(folder); }
void put_input(Side& side, const std::string& file) { side.input = fs::absolute(file); }
std::string input_of(const Side& side) { return side.input.generic_string(); }
std::string launcher_of(const Side& side) { return join_words(side.launcher); }
std::string directory_of(const Side& side) { return side.command.directory.generic_string(); }

}  // namespace

std::span<const JobOption> job_options() {
  static const std::vector<JobOption> table{
      option(
          "HARNESS", "--harness", &HarnessSettings::name, text("NAME"),
          fmt::format("How to run the program and read its results: {}", fmt::join(harness_names(), ", "))),
      option("FILTER", "--filter", &HarnessSettings::filter, text("REGEX"),
             "Measure only the cases whose name matches"),
      option("SCORES", "--score", &HarnessSettings::scores, score(),
             "For the regex harness: how to find a score in the output"),
      option("SUCCESS_PATTERNS", "--success", &HarnessSettings::success_patterns, text("REGEX"),
             "For the regex harness: a line that a good run prints"),
      option("FAILURE_PATTERNS", "--failure", &HarnessSettings::failure_patterns, text("REGEX"),
             "For the regex harness: a line that fails the run"),
      option("", "--name", &Job::name, text("NAME"),
             "What results call the benchmark (default: the last program's name)"),
      {.flag = "--side-name",
       .help = "Name the sides, in order, and rank them",
       .takes = Takes::many,
       .value_name = "NAME",
       .apply = name_sides,
       .print = [](const Job&) { return std::vector<std::string>(); }},
      option("THRESHOLD", "--threshold", &Policy::threshold, percent(),
             "The smallest change that counts (default 5%)"),
      option("CASE_THRESHOLDS", "--case-threshold", &Policy::case_thresholds, case_threshold(),
             "Another threshold for matching cases; the last match wins"),
      replacing_gates(
          option("METRICS", "--metric", &Policy::gates, gate(), "Gate on this instead of time or score")),
      option("", "--accept", &Policy::accepted, text("REGEX"),
             "Show matching regressions as accepted, without failing"),
      option("REPORT_ONLY", "--report-only", &Policy::report_only, "Show regressions without failing"),
      option("FAIL_INCONCLUSIVE", "--fail-inconclusive", &Policy::fail_inconclusive,
             "Fail if a gate is still undecided at the end"),
      option("FAIL_UNCOMPARED", "--fail-uncompared", &Policy::fail_uncompared,
             "Fail for a removed case, a broken old side, or a change that was not compared"),
      option("FAIL_FAST", "--fail-fast", &Policy::fail_fast, "Stop at the first confirmed regression"),
      option("BUDGET", "--budget", &Policy::budget, seconds(),
             "The most time to spend (default 60, more for large or slow suites)"),
      option("TIMEOUT", "--timeout", &Policy::timeout, seconds(),
             "The most time for one run (default 60, more for slow harnesses)"),
      option("ROUNDS", "--rounds", &Policy::rounds, whole(1, 1'000'000),
             "Take exactly N rounds instead of stopping when certain"),
      option("SAMPLES", "--samples", &HarnessSettings::samples, whole(1, 1'000'000),
             "Samples in each launch, where the harness can take several"),
      option("SCHEDULE", "--schedule", &Policy::schedule, schedule(),
             "How the sides share the machine (default auto)"),
      option("JOBS", "--jobs", &Policy::jobs, whole(1, most_jobs),
             "Measure N pairs at once, each on a core of its own (default: up to 2 in lockstep)"),
      option("LAYOUTS", "--layouts", &Policy::layouts, layouts(),
             "The most times to link two commits again to confirm a move (default 64); OFF judges them as "
             "built"),
      option("ALL_CASES", "--all-cases", &Policy::all_cases,
             "Measure in full even the cases that run nothing that has changed"),
      option("TOGETHER", "--together", &Policy::together,
             "Always run all cases in order, because some depend on earlier ones"),
      option("CORE", "--core", &Policy::core, whole(0, 65'535), "Pin every run to this core"),
      always_printed_seed(option("SEED", "--seed", &Policy::seed,
                                 whole<std::uint64_t>(0, std::numeric_limits<std::uint64_t>::max()),
                                 "Repeat the order of an earlier run")),
      on_sides("--launcher", "WORDS", "Put before every command line, such as a VM and its options",
               put_launcher, launcher_of),
      on_sides("--args", "WORDS", "Append to every command line", put_args, nullptr),
      on_sides("--directory", "DIR", "The programs' working directory", put_directory, directory_of),
      on_sides("--input", "FILE", "Give the programs this file as standard input", put_input, input_of),
      step_flag("--setup", &Steps::setup, "before a side's first run"),
      step_flag("--prepare", &Steps::prepare, "before each run"),
      step_flag("--cleanup", &Steps::cleanup, "after each run"),
      option("EXIT_STATUS", "--exit-status", &Job::exit_statuses, exit_code(),
             "An exit status that means success (default 0)"),
      option("FILE_SIZE", "--file-size", &Job::file_size, text<fs::path>("PATH"),
             "Also compare the size of this file, which each run writes"),
      option("GC_LOG", "", &Job::gc_log, gc_runtime(), "Also compare garbage collections of this kind of VM"),
      gc_log_flag("--gc-log", "Also compare garbage collections of a Dart or Java VM"),
      option("CACHE_COUNTERS", "--cache", &Job::cache_counters,
             "Also count instruction-cache and last-level cache events"),
      option("DEVICE", "--device", &Job::device, text("URL"),
             "Run on ssh://[user@]host[:port][/dir], adb://[serial][/dir] or slurm://[partition]; in CMake, "
             "also on a declared device"),
      option("DATA", "--data", &Job::data, full_path(), "A file or folder to stage on the device"),
      option("", "--shard", &Policy::shard, shard(), "Measure only the Kth of N parts of the cases"),
  };
  return table;
}

}  // namespace tandem
