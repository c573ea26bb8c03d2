#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include "metrics/metric_instruments.hpp"
#include "metrics/pass.hpp"
#include "metrics/profiler.hpp"
#include "model/metrics.hpp"
#include "process/counters.hpp"
#include "process/system.hpp"

namespace tandem {
namespace {

using MetricNames = std::vector<std::string>;

MetricNames core_counters() { return metric_names(MetricFamily::core_counter); }
MetricNames cache_counters() { return metric_names(MetricFamily::cache_counter); }

/// Long enough that the noise in a process's start-up is small beside it.
constexpr Seconds hardware_sample_time(0.01);

/// A deterministic program repeats far more closely under Valgrind; one with threads does not.
constexpr double simulation_repeats_within = 0.001;

/// Where code and data happen to lie decides this many misses, in all and for each instruction.
constexpr double stray_misses = 64;
constexpr double stray_misses_per_instruction = 1e-5;

template <typename Test>
MetricNames those_of(const MetricNames& names, Test test) {
  MetricNames chosen;
  std::ranges::copy_if(names, std::back_inserter(chosen), test);
  return chosen;
}

/// For each hardware counter that this job cannot have, the reason.
std::map<std::string, std::string> missing_counters(const Surveyed& surveyed, const MetricNames& wanted) {
  const auto calibrates = [&](const auto& runner) { return runner && !runner->traits().fixed_iterations; };
  std::string reason;
  if (environment_variable("TANDEM_SIMULATE").value_or("0") != "0") {
    reason = "TANDEM_SIMULATE is set";
  } else if (surveyed.job.device.empty() && !surveyed.job.emulator.empty()) {
    reason = "the processor would count the emulator's work";
  } else if (!surveyed.stage.traits.measures_process &&
             std::ranges::any_of(surveyed.stage.runners, calibrates)) {
    reason =
        "hardware counts for each iteration need a harness that can fix their number, as Google Benchmark "
        "does from 1.8";
  }
  std::map<std::string, std::string> missing;
  if (surveyed.job.device.empty()) {
    for (const CounterSupport& counter : probe_counters()) {
      if (counter.hardware && (!counter.available || !reason.empty())) {
        missing[counter.metric] = counter.available ? reason : counter.reason;
      }
    }
    return missing;
  }
  for (const std::string& metric : wanted) {
    if (!reason.empty()) {
      missing[metric] = reason;
    } else if (surveyed.stage.executor.run({.command = {.argv = {"true"}}, .counters = {metric}})
                   .usage.counters.empty()) {
      missing[metric] = "the device has no such counter, or perf_event_paranoid forbids it";
    }
  }
  return missing;
}

/// Counts one group of hardware events, in launches of its own.
class HardwareCounts {
 public:
  HardwareCounts(CaseRunner& runner, MetricNames group) : runner_(runner), group_(std::move(group)) {}

  std::vector<Reading> operator()(std::size_t side, const CaseId& id) {
    std::vector<Reading> readings;
    if (!one_at_a_time_) {
      readings = count(side, id, group_);
      const bool fits = readings.size() == group_.size() && std::ranges::none_of(readings, &Reading::scaled);
      if (fits) {
        return readings;
      }
      one_at_a_time_ = true;
      readings.clear();
    }
    for (const std::string& metric : group_) {
      const std::vector<Reading> alone = count(side, id, {metric});
      if (alone.empty()) {
        throw Unmeasurable(
            "the kernel never ran the counter; stop other profilers, or set TANDEM_SIMULATE=1");
      }
      readings.push_back(alone.front());
    }
    return readings;
  }

 private:
  CaseTrial launch(std::size_t side, const CaseId& id, const MetricNames& metrics, Request request) {
    Launch launch = runner_.prepare(side, id, std::move(request));
    launch.counters = metrics;
    return runner_.run(side, id, std::move(launch));
  }

  std::vector<Reading> count(std::size_t side, const CaseId& id, const MetricNames& metrics) {
    std::vector<Reading> readings;
    if (runner_.traits(side).measures_process) {
      for (const CounterReading& counter : launch(side, id, metrics, {}).usage.counters) {
        readings.push_back({.metric = counter.metric, .value = counter.value, .scaled = counter.scaled});
      }
      return readings;
    }
    const std::int64_t asked = runner_.iterations_for(side, id, hardware_sample_time);
    const CaseTrial shorter = launch(side, id, metrics, {.iterations = asked});
    const CaseTrial longer = launch(side, id, metrics, {.iterations = 2 * asked});
    const auto iterations = static_cast<double>(extra_iterations(shorter, longer, asked));
    for (const CounterReading& more : longer.usage.counters) {
      const auto less = std::ranges::find(shorter.usage.counters, more.metric, &CounterReading::metric);
      if (less != shorter.usage.counters.end()) {
        readings.push_back({.metric = more.metric,
                            .value = std::max(more.value - less->value, 0.0) / iterations,
                            .scaled = more.scaled || less->scaled,
                            .note = "for each iteration"});
      }
    }
    return readings;
  }

  CaseRunner& runner_;
  MetricNames group_;
  bool one_at_a_time_ = false;
};

void simulate_counters(const Surveyed& surveyed, Findings& into, const MetricNames& metrics,
                       const std::string& why_no_hardware) {
  if (const auto why = why_not_simulated(surveyed.job)) {
    give_up_on(surveyed, into, metrics,
               fmt::format("{}. Nor can the hardware count it: {}", *why, why_no_hardware));
    return;
  }
  Profiler profiler(surveyed.job, surveyed.stage.executor, metrics);
  const auto take = [&](std::size_t side, const CaseId& id) {
    if (!profiler.isolates_cases(side)) {
      throw Unmeasurable(fmt::format(
          "a case's work cannot be told from the {} harness's own; measure a program that does fixed work, "
          "without a harness",
          surveyed.job.harness.name));
    }
    const Profile profile = profiler.profile(side, id);
    const double stray = std::max(stray_misses / static_cast<double>(profile.iterations),
                                  stray_misses_per_instruction * profile.costs.instructions());
    std::vector<Reading> readings;
    for (const std::string& metric : metrics) {
      const auto count = simulated_count(profile.costs, metric);
      if (!count) {
        throw Unmeasurable("valgrind did not count it; install valgrind 3.19 or later");
      }
      // Digits beyond these come from entering the loop, and depend on how many iterations there were.
      readings.push_back(
          metric == "instructions"
              ? Reading{.metric = metric, .value = std::round(*count * 100) / 100, .note = profile.describe()}
              : Reading{.metric = metric, .value = *count, .resolution = stray, .note = profile.describe()});
    }
    return readings;
  };
  run_pass(surveyed, into, profiler.runner(),
           {.metrics = metrics, .take = take, .repeats_within = simulation_repeats_within});
}

class CounterInstrument : public Instrument {
 public:
  explicit CounterInstrument(const Job& job) : job_(job) {}

  void run_own_pass(const Surveyed& surveyed) override {
    const auto is_gate = [&](const std::string& metric) { return gates_on(job_, metric); };
    MetricNames wanted = job_.cache_counters ? cache_counters() : those_of(cache_counters(), is_gate);
    const MetricNames core = job_.cache_counters ? core_counters() : those_of(core_counters(), is_gate);
    wanted.insert(wanted.begin(), core.begin(), core.end());
    wanted = not_from_harness(surveyed, wanted);
    if (wanted.empty()) {
      rides_ = surveyed.stage.traits.measures_process && job_.device.empty() && job_.emulator.empty() &&
               has_hardware_counters();
      return;
    }
    const auto missing = missing_counters(surveyed, wanted);
    CaseRunner runner(surveyed.stage);
    for (const MetricNames& group : {core_counters(), cache_counters()}) {
      const MetricNames counted = those_of(group, [&](const std::string& metric) {
        return std::ranges::count(wanted, metric) > 0 && !missing.contains(metric);
      });
      run_pass(surveyed, found_, runner, {.metrics = counted, .take = HardwareCounts(runner, counted)});
    }
    // Simulation is slow, so it takes a gate to start it; other metrics then come along.
    MetricNames left = those_of(wanted, [&](const std::string& metric) { return missing.contains(metric); });
    const MetricNames simulated = those_of(left, can_simulate);
    if (std::ranges::any_of(simulated, is_gate)) {
      simulate_counters(surveyed, found_, simulated, missing.at(simulated.front()));
      std::erase_if(left, can_simulate);
    }
    if (!left.empty()) {
      give_up_on(
          surveyed, found_, left,
          missing.at(left.front()) + "; or gate on instructions or misses, which valgrind can simulate");
    }
  }

  // Where nobody asked for counters, a processor that has them still gives the first group for free.
  bool rides_along() const override { return rides_; }

  void before(Runner& /*runner*/, Launch& launch) override {
    const MetricNames core = core_counters();
    launch.counters.insert(launch.counters.end(), core.begin(), core.end());
  }

  void after(Runner& /*runner*/, const Launch& launch, Trial& trial) override {
    // Counters that are open for one side also count a side that starts beside it.
    if (launch.filler) {
      return;
    }
    for (const CounterReading& counter : trial.output.usage.counters) {
      if (std::ranges::count(core_counters(), counter.metric) == 0) {
        continue;
      }
      trial.observation.at(0).samples.push_back({metric_named(counter.metric), {counter.value}});
      if (counter.scaled) {
        scaled_.insert(counter.metric);
      }
    }
  }

  Findings conclude(const Surveyed& surveyed) override {
    for (const std::string& metric : scaled_) {
      note_metric(found_, surveyed.cases.front(), metric, scaled_count_note);
    }
    return std::move(found_);
  }

 private:
  const Job& job_;
  bool rides_ = false;
  std::set<std::string> scaled_;
};

}  // namespace

std::unique_ptr<Instrument> make_counter_instrument(const Job& job) {
  return std::make_unique<CounterInstrument>(job);
}

}  // namespace tandem
