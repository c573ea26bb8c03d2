#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "metrics/metric_instruments.hpp"
#include "metrics/pass.hpp"
#include "model/metrics.hpp"
#include "process/counters.hpp"

namespace tandem {
namespace {

constexpr const char* migrations = "cpu-migrations";

/// A run that waited this share of its time for its core, or was preempted this often, was disturbed.
constexpr double disturbing_wait = 0.05;
constexpr double disturbing_switches_per_second = 200;

/// Trimming absorbs fewer disturbed runs than this share.
constexpr double disturbed_share_to_warn = 0.2;

template <typename Number>
std::optional<double> as_double(const std::optional<Number>& number) {
  return number ? std::optional(static_cast<double>(*number)) : std::nullopt;
}

/// All but migrations come with wait4, which needs no privilege and costs nothing.
std::optional<double> usage_value(const Usage& usage, std::string_view metric) {
  if (metric == "cpu-time" && usage.cpu) {
    return usage.cpu->count() * 1e9;
  }
  if (metric == "max-rss") {
    return as_double(usage.max_rss_bytes);
  }
  if (metric == "page-faults") {
    return as_double(usage.page_faults);
  }
  if (metric == "context-switches" && usage.voluntary_switches && usage.involuntary_switches) {
    return static_cast<double>(*usage.voluntary_switches + *usage.involuntary_switches);
  }
  const auto counter = std::ranges::find(usage.counters, metric, &CounterReading::metric);
  return counter == usage.counters.end() ? std::nullopt : std::optional(counter->value);
}

bool was_preempted(const Usage& usage) {
  const auto switches = as_double(usage.involuntary_switches).value_or(0);
  return usage.run_queue ? switches > 0 && *usage.run_queue > disturbing_wait * usage.wall
                         : switches > 2 + disturbing_switches_per_second * usage.wall.count();
}

std::string why_usage_is_missing(const Job& job, const std::string& metric) {
  if (job.device.empty() && metric == migrations) {
    for (const CounterSupport& counter : probe_counters()) {
      if (counter.metric == metric && !counter.available) {
        return counter.reason;
      }
    }
  }
  return job.device.empty()
             ? "this system does not report it; gate on another metric, or measure on Linux"
             : "the device does not report it; gate on another metric, or measure on this machine";
}

class UsageInstrument : public Instrument {
 public:
  explicit UsageInstrument(const Job& job) : job_(job), process_(traits_of(job.harness).measures_process) {}

  // The timed launches of a harness hold many cases and run for a time, not for an amount of work.
  void run_own_pass(const Surveyed& surveyed) override {
    if (process_) {
      return;
    }
    std::vector<std::string> metrics = not_from_harness(surveyed, usage_metrics_);
    std::erase_if(metrics, [&](const std::string& metric) {
      return descriptor_of(metric).is_speed || !gates_on(job_, metric);
    });
    CaseRunner runner(surveyed.stage);
    const auto take = [&](std::size_t side, const CaseId& id) {
      Launch launch = runner.prepare(side, id, runner.least_work(side));
      ask_for_counts(launch);
      const Usage usage = runner.run(side, id, std::move(launch)).usage;
      std::vector<Reading> readings;
      for (const std::string& metric : metrics) {
        const auto value = usage_value(usage, metric);
        if (!value) {
          throw Unmeasurable(why_usage_is_missing(job_, metric));
        }
        readings.push_back({.metric = metric,
                            .value = *value,
                            .note = surveyed.stage.traits.short_samples
                                        ? "of a process that runs one iteration of this case"
                                        : "of the whole process"});
      }
      return readings;
    };
    run_pass(surveyed, found_, runner, {.metrics = metrics, .take = take, .per_launch = true});
  }

  bool rides_along() const override { return process_ || job_.policy.core; }

  bool needs_solo_launches() const override {
    return process_ && (gates_on(job_, "context-switches") || gates_on(job_, migrations));
  }

  void before(Runner& /*runner*/, Launch& launch) override { ask_for_counts(launch); }

  void after(Runner& /*runner*/, const Launch& launch, Trial& trial) override {
    const Usage& usage = trial.output.usage;
    const bool sharing_asked =
        job_.policy.schedule == Schedule::shared || job_.policy.schedule == Schedule::lockstep;
    const bool shared_core = launch.filler || launch.guarded || (!process_ && sharing_asked);
    if (job_.policy.core && !shared_core) {
      ++pinned_runs_;
      preempted_runs_ += was_preempted(usage) ? 1 : 0;
      migrated_runs_ += usage_value(usage, migrations).value_or(0) > 0 ? 1 : 0;
    }
    if (!process_) {
      return;
    }
    for (const std::string& metric : usage_metrics_) {
      const auto value = usage_value(usage, metric);
      if (!value && gates_on(job_, metric)) {
        missing_.insert(metric);
      } else if (value && !(shared_core && (metric == "context-switches" || metric == migrations))) {
        trial.observation.at(0).samples.push_back({metric_named(metric), {*value}});
      }
    }
  }

  Findings conclude(const Surveyed& surveyed) override {
    for (const std::string& metric : missing_) {
      give_up_on(surveyed, found_, {&metric, 1}, why_usage_is_missing(job_, metric));
    }
    const int core = job_.policy.core.value_or(0);
    if (preempted_runs_ > disturbed_share_to_warn * pinned_runs_) {
      found_.notes.push_back(
          fmt::format("context switches disturbed {} of {} runs pinned to core {}; choose an idle core, or "
                      "leave a program "
                      "with threads unpinned",
                      preempted_runs_, pinned_runs_, core));
    }
    if (migrated_runs_ > 0) {
      found_.notes.push_back(
          fmt::format("migrations disturbed {} of {} runs pinned to core {}; the program or its launcher "
                      "sets its own affinity",
                      migrated_runs_, pinned_runs_, core));
    }
    return std::move(found_);
  }

 private:
  void ask_for_counts(Launch& launch) const {
    if (job_.policy.core || gates_on(job_, migrations)) {
      launch.counters.emplace_back(migrations);
    }
    launch.exact_memory = gates_on(job_, "max-rss");
  }

  const Job& job_;
  bool process_;
  std::vector<std::string> usage_metrics_ = metric_names(MetricFamily::usage);
  std::set<std::string> missing_;
  int pinned_runs_ = 0;
  int preempted_runs_ = 0;
  int migrated_runs_ = 0;
};

}  // namespace

std::unique_ptr<Instrument> make_usage_instrument(const Job& job) {
  return std::make_unique<UsageInstrument>(job);
}

}  // namespace tandem
