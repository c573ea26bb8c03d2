#include "workflow/stress.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cctype>

#include "launch/runner.hpp"
#include "project/selection.hpp"
#include "project/vm_options.hpp"
#include "text/lines.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Stress flags slow a program several times.
constexpr double stress_slowdown = 10;

/// The stress run's own program, or its BENCHMARK with the stress run's keywords on top.
Benchmark stressed_benchmark(const Plan& plan, const StressRun& stress) {
  const Program& own = stress.program;
  Benchmark benchmark{.name = stress.name, .program = own, .job = new_job()};
  if (!stress.benchmark.empty()) {
    benchmark = find_benchmark(plan, stress.benchmark);
    Program& program = benchmark.program;
    program.launcher = own.launcher.empty() ? program.launcher : own.launcher;
    program.directory = own.directory.empty() ? program.directory : own.directory;
    std::ranges::copy(own.depends, std::back_inserter(program.depends));
    std::ranges::copy(own.environment, std::back_inserter(program.environment));
  }
  stress.settings.apply_to(benchmark.job);
  if (HarnessSettings& harness = benchmark.job.harness; !takes_patterns(harness)) {
    harness = {.name = harness.name, .filter = harness.filter, .samples = harness.samples};
  }
  benchmark.job.policy.core.reset();  // one core would hide races
  return benchmark;
}

BuiltJob stressed_job(Workshop& workshop, const Plan& plan, const StressRun& stress,
                      const Benchmark& benchmark, const LoneChoice& choice) {
  BuiltJob built = build_lone_job(workshop, plan, benchmark, choice, stress.variant);
  Job& job = built.job;
  add_vm_options(benchmark, stress.vm_options, job.sides.front());
  if (!stress.benchmark.empty()) {
    add_harness_args(benchmark, stress.program.args, job.sides.front());
  }
  if (!stress.settings.alone().policy.timeout && !choice.settings.alone().policy.timeout) {
    job.policy.timeout = stress_slowdown * job.policy.timeout.value_or(traits_of(job.harness).timeout);
  }
  return built;
}

std::vector<Regex> compile_patterns(const std::vector<std::string>& texts, const char* keyword) {
  std::vector<Regex> patterns;
  patterns.reserve(texts.size());
  for (const auto& text : texts) {
    patterns.emplace_back(text, keyword);
  }
  return patterns;
}

fs::path stress_log(const Project& project, const StressRun& stress) {
  std::string name;
  for (const unsigned char letter : stress.name) {
    const bool plain = std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    name += plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", unsigned{letter});
  }
  fs::create_directories(project.tandem_dir() / "stress");
  return project.tandem_dir() / "stress" / (name + ".log");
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

struct OutputPatterns {
  std::vector<Regex> successes;
  std::vector<Regex> failures;
};

/// A stress run's job, staged.
class Stressor {
 public:
  Stressor(OutputPatterns patterns, const Job& job, Executor& executor, fs::path log)
      : successes_(std::move(patterns.successes)),
        failures_(std::move(patterns.failures)),
        log_(std::move(log)),
        runner_(job, job.sides.front(), executor),
        staged_(runner_.side()) {}

  /// False while the harness has skipped every case.
  bool ran_any_case() const { return ran_any_case_; }

  /// Says why the iteration failed, if it did.
  std::optional<Failure> run(std::uint64_t iteration) {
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

 private:
  std::optional<Failure> run_selector(const std::string& selector) {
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

  std::optional<std::string> check_patterns() const {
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

  std::vector<Regex> successes_;
  std::vector<Regex> failures_;
  fs::path log_;
  Runner runner_;
  Side staged_;
  std::vector<std::string> selectors_;
  bool ran_any_case_ = false;
};

}  // namespace

StressOutcome run_stress(Workshop& workshop, const Plan& plan, const StressRequest& request) {
  const StressRun& stress = find_stress_run(plan, request.name);
  request.choice.check(plan);
  const Benchmark benchmark = stressed_benchmark(plan, stress);
  StressOutcome outcome{.skipped = benchmark.why_unrunnable(), .last = request.last.value_or(stress.repeat)};
  if (outcome.skipped) {
    return outcome;
  }
  OutputPatterns patterns{compile_patterns(stress.success_patterns, "SUCCESS_PATTERNS"),
                          compile_patterns(stress.failure_patterns, "FAILURE_PATTERNS")};
  outcome.log = stress_log(plan.project, stress);
  const BuiltJob built = stressed_job(workshop, plan, stress, benchmark, request.choice);
  const auto executor = workshop.executor_for(built.job);
  Stressor stressor(std::move(patterns), built.job, *executor, outcome.log);
  // It times nothing, but would disturb another driver that does.
  const auto machine = workshop.lock_machine(built.job, FileLock::Mode::shared);
  for (auto iteration = request.first; iteration <= outcome.last; ++iteration) {
    outcome.reached = iteration;
    outcome.failure = stressor.run(iteration);
    if (outcome.failure) {
      return outcome;
    }
    request.on_passed(iteration);
  }
  if (!stressor.ran_any_case()) {
    outcome.skipped = "its harness skipped every case";
  }
  return outcome;
}

}  // namespace tandem
