#include "metrics/profiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/host.hpp"
#include "process/system.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// With every simulator on, Valgrind is some 20 to 50 times slower than the processor.
constexpr double valgrind_slowdown = 60;

/// Native time for the iterations that are counted, where their number can be chosen.
constexpr Seconds counted_time(0.001);

/// Entering and leaving a loop takes a few dozen instructions, which vanish beside this many.
constexpr double long_loop_instructions = 200000;

/// The first repetition of a loop also pays for lazy binding and first use.
constexpr int warm_repetitions = 2;

Job without_own_samples(Job job) {
  if (traits_of(job.harness).marks_timed_loop) {
    job.harness.samples.reset();
  }
  return job;
}

int threads_of(std::string_view case_name) {
  const auto threads = text_after(case_name, "/threads:");
  return static_cast<int>(threads ? parse_count(*threads).value_or(1) : 1);
}

/// With a MemoryManager, Google Benchmark follows each repetition with a short untimed one.
bool measures_allocations(const CaseObservation& observed) {
  return std::ranges::any_of(observed.samples,
                             [](const Sample& sample) { return sample.metric.name == "allocs_per_iter"; });
}

Profile per_iteration(const Costs& costs, std::int64_t iterations, Scope scope) {
  Profile profile{.iterations = iterations, .per_iteration = true, .scope = scope};
  profile.costs.add(costs, 1 / static_cast<double>(iterations));
  return profile;
}

}  // namespace

std::string Profile::describe() const {
  return fmt::format("simulated by {}, {}",
                     scope == Scope::program ? "Cachegrind" : "Callgrind (Cachegrind's model)",
                     per_iteration ? "for each iteration" : "for the whole program");
}

std::optional<std::string> why_not_simulated(const Job& job) {
  if (!job.device.empty()) {
    return std::nullopt;
  }
  if (!job.emulator.empty()) {
    return "valgrind cannot run a program under an emulator; use a DEVICE that has valgrind";
  }
  if (!abilities().elf_tools) {
    return "counting with valgrind needs Linux";
  }
  if (!find_program("valgrind")) {
    return "valgrind is not on PATH; install it (on Debian: apt-get install valgrind)";
  }
  return std::nullopt;
}

Profiler::Profiler(const Job& job, Executor& executor, std::vector<std::string> metrics, bool with_calls)
    : runner_(without_own_samples(job), executor),
      metrics_(std::move(metrics)),
      program_scope_(with_calls ? Scope::forking_program : Scope::program),
      has_timed_loops_(traits_of(job.harness).marks_timed_loop) {}

bool Profiler::isolates_cases(std::size_t side) {
  const Traits traits = runner_.traits(side);
  return traits.measures_process || traits.fixed_iterations || traits.marks_timed_loop;
}

Profile Profiler::profile(std::size_t side, const CaseId& id) {
  if (const auto why = why_not_simulated(runner_.job())) {
    throw Unmeasurable(*why);
  }
  if (has_timed_loops_) {
    if (auto loop = long_timed_loop(side, id)) {
      return std::move(*loop);
    }
    has_timed_loops_ = false;
  }
  if (runner_.traits(side).fixed_iterations) {
    return difference(side, id);
  }
  if (runner_.traits(side).marks_timed_loop) {
    throw Unmeasurable(
        "the timed loop cannot be found, because the program has no symbol for State::StartKeepRunning; do "
        "not "
        "strip it, or use Google Benchmark 1.8 or later");
  }
  return whole_program(side, id);
}

Profiler::Simulated Profiler::simulate(std::size_t side, const CaseId& id, const Request& request,
                                       Scope scope) {
  for (;;) {
    try {
      return simulate_once(side, id, request, scope);
    } catch (const RunFailure& error) {
      const auto file = unreadable_debug_file(error.failure.output);
      if (!file || !runner_.job().device.empty() || !find_program("objcopy")) {
        throw;
      }
      const auto [copies, first] = stripped_.try_emplace(side, runner_.job().sides[side]);
      if (!copies->second.add(*file) && !first) {
        throw;
      }
    }
  }
}

Profiler::Simulated Profiler::simulate_once(std::size_t side, const CaseId& id, const Request& request,
                                            Scope scope) {
  Executor& executor = runner_.executor();
  const bool local = runner_.job().device.empty();
  const TemporaryDirectory results;
  const fs::path folder = local ? results.path() : executor.scratch() / results.path().filename();
  std::vector<std::string> launcher = valgrind_launcher(simulation_for(metrics_, scope), folder);
  if (local) {
    // The benchmark's own environment may have another PATH.
    launcher.front() = find_program("valgrind").value_or("valgrind").generic_string();
  } else {
    executor.run({.command = {.argv = {"mkdir", "-p", folder.generic_string()}}});
  }
  Launch launch = runner_.prepare(side, id, request);
  if (const auto copies = stripped_.find(side); copies != stripped_.end()) {
    copies->second.redirect(launch.command);
  }
  launch.command.argv.insert(launch.command.argv.begin(), launcher.begin(), launcher.end());
  if (launch.timeout) {
    *launch.timeout *= valgrind_slowdown;
  }
  Simulated simulated;
  try {
    simulated.trial = runner_.run(side, id, std::move(launch));
  } catch (const RunFailure& error) {
    Failure failure = error.failure;
    const std::string advice = valgrind_advice(failure.message + failure.output);
    failure.message =
        fmt::format("under valgrind, {}; {}", failure.message.substr(0, failure.message.find(';')), advice);
    throw RunFailure(side, std::move(failure));
  }
  if (!local) {
    executor.fetch_folder(folder, results.path());
    executor.remove_folder(folder);
  }
  simulated.files = read_cost_files(results.path());
  if (simulated.files.empty()) {
    throw Unmeasurable("valgrind wrote no profile; " + valgrind_advice(""));
  }
  return simulated;
}

Profile Profiler::whole_program(std::size_t side, const CaseId& id) {
  Simulated run = simulate(side, id, {}, program_scope_);
  if (program_scope_ == Scope::program && may_have_forked(run.files)) {
    program_scope_ = Scope::forking_program;
    run = simulate(side, id, {}, program_scope_);
  }
  return {.costs = sum_costs(run.files), .scope = program_scope_};
}

std::optional<Profile> Profiler::timed_loop(std::size_t side, const CaseId& id, Request request) {
  request.repetitions = warm_repetitions;
  Simulated run = simulate(side, id, request, Scope::timed_loops);
  // A case that reports only aggregates hides its iterations, unless it is not repeated.
  if (!run.trial.observed.iterations && !request.iterations) {
    request.repetitions = 1;
    run = simulate(side, id, request, Scope::timed_loops);
  }
  if (!run.trial.observed.iterations && !request.iterations) {
    request = runner_.least_work(side);
    run = simulate(side, id, request, Scope::timed_loops);
  }
  require_alone(run.trial);
  const CaseObservation& observed = run.trial.observed;
  const auto loop = last_timed_loop(run.files, threads_of(id.name), measures_allocations(observed) ? 1 : 0);
  const std::int64_t iterations =
      observed.iterations.value_or(request.iterations.value_or(1) * threads_of(id.name));
  return loop ? std::optional(per_iteration(*loop, std::max<std::int64_t>(iterations, 1), Scope::timed_loops))
              : std::nullopt;
}

std::optional<Profile> Profiler::long_timed_loop(std::size_t side, const CaseId& id) {
  if (runner_.traits(side).fixed_iterations) {
    return timed_loop(side, id, {.iterations = runner_.iterations_for(side, id, counted_time)});
  }
  // The harness calibrates against a clock that includes Valgrind's own work, so it may settle on too few.
  auto loop = timed_loop(side, id, {.sample_time = Seconds(0.04)});
  if (loop && loop->costs.instructions() * static_cast<double>(loop->iterations) < long_loop_instructions) {
    loop = timed_loop(side, id, {.sample_time = Seconds(0.3)});
  }
  return loop;
}

Profile Profiler::difference(std::size_t side, const CaseId& id) {
  // Printing other numbers costs the harness a few thousand instructions more or fewer, so count more here.
  const std::int64_t asked = runner_.iterations_for(side, id, 4 * counted_time);
  const Simulated shorter = simulate(side, id, {.iterations = asked}, program_scope_);
  const Simulated longer = simulate(side, id, {.iterations = 2 * asked}, program_scope_);
  Costs costs = sum_costs(longer.files);
  costs.add(sum_costs(shorter.files), -1);
  return per_iteration(costs, extra_iterations(shorter.trial, longer.trial, asked), program_scope_);
}

}  // namespace tandem
