#include "cli/suites/stress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "cli/ctest/project.hpp"
#include "cli/suites/member.hpp"
#include "cli/suites/vm_options.hpp"
#include "text/lines.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Stress flags slow a program several times.
constexpr double stress_slowdown = 10;

/// Every harness but `regex` refuses them.
Declaration without_patterns(Declaration program) {
  for (const char* keyword : {"SCORES", "SUCCESS_PATTERNS", "FAILURE_PATTERNS"}) {
    program.fields.erase(keyword);
  }
  return program;
}

/// The stress run's own program, or its BENCHMARK with the stress run's keywords on top.
Declaration stressed_program(const Plan& plan, const Declaration& stress) {
  const auto name = stress.value("BENCHMARK");
  if (!name) {
    return without_patterns(stress);
  }
  Declaration program = find_benchmark(plan, *name);
  if (stress.value("HARNESS").value_or("regex") != "regex") {
    program = without_patterns(std::move(program));
  }
  for (const char* keyword : {"DEVICE", "FILTER", "HARNESS", "LAUNCHER", "TIMEOUT", "VARIANT"}) {
    if (stress.has(keyword)) {
      program.fields[keyword] = stress.values(keyword);
    }
  }
  for (const std::string keyword : {"DATA", "DEPENDS", "ENVIRONMENT"}) {
    for (const auto& value : stress.values(keyword)) {
      program.fields[keyword].push_back(keyword == "DATA" ? (stress.source_dir / value).string() : value);
    }
  }
  if (const auto directory = stress.value("WORKING_DIRECTORY")) {
    program.fields["WORKING_DIRECTORY"] = {stress.build_dir / *directory};
  }
  return program;
}

LoneJob stressed_job(const Plan& plan, const Declaration& stress, const Arguments& arguments) {
  const Declaration program = stressed_program(plan, stress);
  LoneJob lone = prepare_lone_job(plan, program, arguments);
  Job& job = lone.job;
  add_vm_options(plan, program, stress.values("VM_OPTIONS"), job.sides.front());
  if (stress.has("BENCHMARK")) {
    add_harness_args(plan, program, stress.values("ARGS"), job.sides.front());
  }
  if (!stress.has("TIMEOUT") && !arguments.has("--timeout")) {
    job.policy.timeout =
        stress_slowdown * job.policy.timeout.value_or(make_harness(job.harness)->traits().timeout);
  }
  job.policy.core.reset();  // one core would hide races
  return lone;
}

std::vector<Regex> patterns_of(const Declaration& stress, const std::string& keyword) {
  std::vector<Regex> patterns;
  for (const auto& pattern : stress.values(keyword)) {
    patterns.emplace_back(pattern, keyword);
  }
  return patterns;
}

fs::path stress_log(const Plan& plan, const Declaration& stress) {
  std::string name;
  for (const unsigned char letter : stress.name) {
    const bool plain = std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    name += plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", unsigned{letter});
  }
  fs::create_directories(plan.tandem_dir() / "stress");
  return plan.tandem_dir() / "stress" / (name + ".log");
}

/// Replaces <ITERATION>, and <BYTE> with a value from 1 to 255 that starts at the bit pattern 10100101.
void fill_in_iteration(std::string& text, std::uint64_t iteration) {
  for (const auto& [placeholder, value] :
       {std::pair<std::string_view, std::uint64_t>("<ITERATION>", iteration),
        {"<BYTE>", (iteration + 163) % 255 + 1}}) {
    for (auto at = text.find(placeholder); at != std::string::npos; at = text.find(placeholder)) {
      text.replace(at, placeholder.size(), std::to_string(value));
    }
  }
}

Side side_for_iteration(Side side, std::uint64_t iteration) {
  for (auto* words : {&side.launcher, &side.command.argv}) {
    for (auto& word : *words) {
      fill_in_iteration(word, iteration);
    }
  }
  for (auto& [name, value] : side.command.environment) {
    if (value) {
      fill_in_iteration(*value, iteration);
    }
  }
  return side;
}

}  // namespace

std::optional<std::string> reason_to_skip_stress(const Plan& plan, const Declaration& stress) {
  return reason_to_skip(plan, stressed_program(plan, stress));
}

Stress::Stress(const Plan& plan, const Declaration& stress, const Arguments& arguments)
    : successes_(patterns_of(stress, "SUCCESS_PATTERNS")),
      failures_(patterns_of(stress, "FAILURE_PATTERNS")),
      log_(stress_log(plan, stress)),
      lone_(stressed_job(plan, stress, arguments)),
      executor_(make_executor(lone_.job)),
      runner_(lone_.job, lone_.job.sides.front(), *executor_),
      staged_(runner_.side()) {}

std::optional<Failure> Stress::run(std::uint64_t iteration) {
  runner_.side() = side_for_iteration(staged_, iteration);
  fs::remove(log_);
  if (selectors_.empty()) {
    auto listing = runner_.list();
    if (const auto* failure = std::get_if<Failure>(&listing)) {
      return *failure;
    }
    selectors_ = std::get<0>(std::move(listing));
  }
  for (const auto& selector : selectors_) {
    if (auto failure = run_selector(selector)) {
      return failure;
    }
  }
  return std::nullopt;
}

std::optional<Failure> Stress::run_selector(const std::string& selector) {
  Launch launch = runner_.prepare({.selectors = {selector}});
  launch.log = log_;
  const Trial trial = runner_.run(launch);
  if (trial.failure) {
    return trial.failure;
  }
  for (const auto& seen : trial.observation) {
    if (seen.status == CaseStatus::failed) {
      return trial.failing(fmt::format("{}: {}", seen.name, seen.message));
    }
    ran_any_case_ |= seen.status == CaseStatus::measured;
  }
  const auto problem = check_patterns();
  return problem ? std::optional(trial.failing(*problem)) : std::nullopt;
}

std::optional<std::string> Stress::check_patterns() const {
  if (successes_.empty() && failures_.empty()) {
    return std::nullopt;
  }
  bool succeeded = successes_.empty();
  LineReader lines(log_);
  while (const auto line = lines.next()) {
    const auto finds = [&](const Regex& pattern) { return pattern.search(*line); };
    if (std::ranges::any_of(failures_, finds)) {
      return fmt::format("line {} matches a failure pattern: '{}'", lines.line_number(), excerpt(*line));
    }
    succeeded = succeeded || std::ranges::any_of(successes_, finds);
  }
  if (succeeded) {
    return std::nullopt;
  }
  return fmt::format("no line matches the success pattern '{}'", successes_.front().pattern());
}

}  // namespace tandem
