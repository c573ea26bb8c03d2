#include "cli/suites/lone_job.hpp"

#include <fmt/core.h>

#include "cli/ctest/project.hpp"
#include "executor/pool.hpp"
#include "text/escape.hpp"
#include "text/quantities.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

Recipe chosen_recipe(const Plan& plan, const Arguments& arguments, const std::string& otherwise) {
  Recipe recipe = variant_recipe(plan, arguments.value("--variant").value_or(otherwise));
  if (const auto line = arguments.value("--launcher")) {
    recipe.launcher = split_words(*line);
    if (recipe.launcher.empty()) {
      throw UsageError("--launcher is empty; name a program, such as a VM");
    }
    // The benchmark runs in a folder of its own.
    if (std::string& program = recipe.launcher.front(); contains(program, "/")) {
      program = fs::absolute(program).lexically_normal();
    }
  }
  return recipe;
}

}  // namespace

Plan open_fresh_plan(const Arguments& arguments) {
  refresh_plan(open_plan(arguments));
  return open_plan(arguments);
}

std::vector<Option> lone_job_options() {
  return {{"--variant", "NAME", "Run this variant (default: current)"},
          {"--device", "NAME|URL", "Run on this declared device, or at this ssh, adb or slurm URL"},
          {"--launcher", "WORDS", "Replace the launcher, as with another VM"},
          {"--filter", "REGEX", "Replace FILTER: only cases whose name this finds"},
          {"--timeout", "SECONDS", "The most time for one run"}};
}

void check_lone_job_options(const Plan& plan, const Arguments& arguments) {
  chosen_recipe(plan, arguments, "current");
  if (const auto device = arguments.value("--device")) {
    Job trial;
    assign_device(trial, plan, *device);
  }
  if (const auto text = arguments.value("--timeout")) {
    parse_seconds(*text, "--timeout");
  }
  const Regex filter(arguments.value("--filter").value_or(""), "--filter");
}

LoneJob prepare_lone_job(const Plan& plan, Declaration program, const Arguments& arguments) {
  for (const auto& [option, keyword] : {std::pair("--device", "DEVICE"), std::pair("--filter", "FILTER"),
                                        std::pair("--timeout", "TIMEOUT")}) {
    if (const auto value = arguments.value(option)) {
      program.fields[keyword] = {*value};
    }
  }
  const Recipe recipe = chosen_recipe(plan, arguments, program.value("VARIANT").value_or("current"));
  Build build = build_for(plan, program, recipe);
  Job job = job_on_builds(plan, program, {build});
  return {std::move(build), std::move(job)};
}

std::string format_evidence(const Failure& failure) {
  constexpr std::size_t most_lines = 40;
  std::string text =
      failure.command.empty() ? "" : fmt::format("    command: {}\n", printable(failure.command));
  const std::string output = printable(failure.output);
  std::string_view rest = trimmed(output);
  std::vector<std::string_view> lines;
  while (!rest.empty()) {
    lines.push_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(lines.back().size() + 1, rest.size()));
  }
  for (const auto line : std::span(lines).last(std::min(lines.size(), most_lines))) {
    text += fmt::format("    | {}\n", line);
  }
  return text;
}

}  // namespace tandem
