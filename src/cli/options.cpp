#include "cli/options.hpp"

#include <algorithm>
#include <stdexcept>

#include "process/system.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

Option flag_of(const JobOption& option) {
  return {.name = option.flag,
          .value = option.value_name,
          .help = option.help + (option.takes == Takes::many ? " (repeatable)" : ""),
          .of_job = &option};
}

const JobOption& job_option(std::string_view flag) {
  const auto found = std::ranges::find(job_options(), flag, &JobOption::flag);
  if (found == job_options().end()) {
    throw std::logic_error("no job option is called " + std::string(flag));
  }
  return *found;
}

Option reworded(const char* flag, const char* value, const char* help) {
  return {.name = flag, .value = value, .help = help, .of_job = &job_option(flag)};
}

}  // namespace

Options job_flags() {
  Options options;
  for (const JobOption& option : job_options()) {
    if (!option.flag.empty()) {
      options.push_back(flag_of(option));
    }
  }
  return options;
}

Options job_flags(std::initializer_list<std::string_view> names) {
  Options options;
  for (const auto name : names) {
    options.push_back(flag_of(job_option(name)));
  }
  return options;
}

Options harness_flags() { return job_flags({"--harness", "--filter", "--score", "--success", "--failure"}); }

JobSettings sharded_settings(const Arguments& arguments) {
  JobSettings settings = arguments.settings;
  if (const auto shard = environment_variable("TANDEM_SHARD"); shard && !arguments.has("--shard")) {
    settings.add(job_option("--shard"), {{*shard}, "TANDEM_SHARD"});
  }
  return settings;
}

Options plan_options() {
  return {
      {"--build-dir", "DIR", "The project's build folder (default: the current folder)", "-B"},
      {"--config", "CONFIG", "The configuration of a multi-configuration build (default: Release)", "-C"}};
}

Plan open_plan(const Arguments& arguments) {
  return load_plan(arguments.value("--build-dir").value_or("."), arguments.value("--config").value_or(""));
}

Plan open_fresh_plan(const Arguments& arguments) {
  refresh_plan(open_plan(arguments).project);
  return open_plan(arguments);
}

Options selection_options() {
  return plan_options() + Options{{"--opt-in", "", "Let all include the opt-in benchmarks"}};
}

Selection selection_of(const Arguments& arguments) { return {arguments.operands, arguments.has("--opt-in")}; }

std::size_t widest_id(const std::vector<const Benchmark*>& benchmarks) {
  std::size_t width = 0;
  for (const auto* benchmark : benchmarks) {
    width = std::max(width, benchmark->id().size());
  }
  return width;
}

Options lone_job_options() {
  return {{"--variant", "NAME", "Run this variant (default: current)"},
          reworded("--device", "NAME|URL", "Run on this declared device, or at this ssh, adb or slurm URL"),
          {"--launcher", "WORDS", "Replace the launcher, as with another VM"},
          reworded("--filter", "REGEX", "Replace FILTER: run only the cases whose name matches"),
          reworded("--timeout", "SECONDS", "The most time for one run")};
}

LoneChoice lone_choice_of(const Arguments& arguments) {
  if (arguments.value("--device") == "") {
    throw UsageError("--device is empty; name a declared device, or give a URL");
  }
  const auto launcher = arguments.value("--launcher");
  return {arguments.value("--variant"), launcher ? std::optional(split_words(*launcher)) : std::nullopt,
          arguments.settings};
}

Options commit_options() {
  Options options = Options{{"--variant", "NAME", "Build each commit as this variant is built"},
                            {"--build-type", "CONFIG", "Build each commit in this configuration"}} +
                    job_flags();
  std::erase_if(
      options, [](const Option& option) { return option.name == "--shard" || option.name == "--side-name"; });
  return options;
}

CommitSettings commit_settings_of(const Arguments& arguments) {
  return {arguments.value("--variant"), arguments.value("--build-type"), arguments.settings};
}

std::vector<std::string> given_words(const Arguments& arguments, const Options& options) {
  std::vector<std::string> words;
  for (const Option& option : options) {
    for (const auto& value : arguments.values(option.name)) {
      words.insert(words.end(), {option.name, value});
    }
  }
  return words;
}

}  // namespace tandem
