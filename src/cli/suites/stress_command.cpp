#include <fmt/core.h>

#include <algorithm>

#include "cli/ctest/project.hpp"
#include "cli/suites/stress.hpp"
#include "report/numbers.hpp"
#include "text/choices.hpp"
#include "text/escape.hpp"
#include "text/quantities.hpp"
#include "text/shell.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

constexpr std::uint64_t most_iterations = 1'000'000'000;

const Declaration& find_stress(const Plan& plan, const Arguments& arguments) {
  if (arguments.operands.size() + arguments.values("--name").size() != 1) {
    throw UsageError("name one stress run, as tandem_add_stress declares it");
  }
  const std::string name =
      arguments.has("--name") ? arguments.required("--name") : arguments.operands.front();
  std::vector<std::string> known;
  for (const auto* stress : plan.of_kind("stress")) {
    if (stress->name == name) {
      return *stress;
    }
    known.push_back(stress->name);
  }
  throw UsageError(unknown_choice("stress run", name, known));
}

/// The first and the last iteration to run.
std::pair<std::uint64_t, std::uint64_t> iterations_of(const Declaration& stress, const Arguments& arguments) {
  if (const auto text = arguments.value("--iteration")) {
    if (arguments.has("--repeat")) {
      throw UsageError("--iteration runs one iteration, so it cannot go with --repeat; keep one");
    }
    const auto only = parse_whole(*text, "--iteration", 1, most_iterations);
    return {only, only};
  }
  const auto text = arguments.value("--repeat");
  return {1, parse_whole(text.value_or(stress.value("REPEAT").value_or("1")), text ? "--repeat" : "REPEAT", 1,
                         most_iterations)};
}

std::string repeat_iteration(const Plan& plan, const Declaration& stress, const Arguments& arguments,
                             std::uint64_t iteration) {
  std::vector<std::string> words{"tandem", "stress", "-B", plan.project.build_dir};
  if (plan.project.has("CMAKE_CONFIGURATION_TYPES")) {
    words.insert(words.end(), {"-C", plan.config});
  }
  for (const auto& option : lone_job_options()) {
    if (const auto value = arguments.value(option.name)) {
      words.insert(words.end(), {option.name, *value});
    }
  }
  words.insert(words.end(), {"--name", stress.name, "--iteration", std::to_string(iteration)});
  return join_words(words);
}

ExitStatus run_stress(const Arguments& arguments) {
  const Plan plan = open_fresh_plan(arguments);
  const Declaration& declared = find_stress(plan, arguments);
  const auto [first, last] = iterations_of(declared, arguments);
  check_lone_job_options(plan, arguments);
  const std::string name = printable_line(declared.name);
  if (const auto why = reason_to_skip_stress(plan, declared)) {
    fmt::print("skipped  {}  {}\n", name, printable(*why));
    return ExitStatus::skipped;
  }
  Stress stress(plan, declared, arguments);
  // It times nothing, but would disturb another driver that does.
  const FileLock machine = lock_this_machine(FileLock::Mode::shared);
  for (auto iteration = first; iteration <= last; ++iteration) {
    if (const auto failure = stress.run(iteration)) {
      const std::string total = arguments.has("--iteration") ? "" : fmt::format(" of {}", last);
      fmt::print("failed  {}  iteration {}{}: {}\n{}", name, iteration, total, printable(failure->message),
                 format_evidence(*failure));
      if (fs::exists(stress.log())) {
        fmt::print("    full output: {}\n", stress.log().string());
      }
      fmt::print("    reproduce: {}\n", printable(repeat_iteration(plan, declared, arguments, iteration)));
      return ExitStatus::failed;
    }
    if (arguments.has("--verbose")) {
      fmt::print("iteration {} passed\n", iteration);
      std::fflush(stdout);
    }
  }
  if (!stress.ran_any_case()) {
    fmt::print("skipped  {}  its harness skipped every case\n", name);
    return ExitStatus::skipped;
  }
  fmt::print("passed  {}  {}\n", name, count_of(last - first + 1, "iteration"));
  return ExitStatus::passed;
}

const Registration stress_registration([] {
  auto options = plan_options();
  std::ranges::copy(lone_job_options(), std::back_inserter(options));
  options.insert(options.end(), {{"--name", "NAME", "The stress run, in place of the operand"},
                                 {"--repeat", "N", "Replace REPEAT"},
                                 {"--iteration", "N", "Run only this iteration"},
                                 {"--verbose", "", "Print each iteration as it passes", "-v"}});
  return Subcommand{"stress", "NAME", "Repeat a declared stress run until it fails", options, run_stress};
});

}  // namespace
}  // namespace tandem
