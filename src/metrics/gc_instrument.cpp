#include <fmt/core.h>

#include <cmath>
#include <map>

#include <algorithm>
#include <functional>
#include "metrics/metric_instruments.hpp"
#include "metrics/pass.hpp"
#include "model/metrics.hpp"
#include "profile/gc_log.hpp"

namespace tandem {
namespace {

/// The collections of one case over all rounds.
class CollectionTally {
 public:
  void add(std::size_t side, const GcSummary& summary) {
    ++runs_[side];
    for (const auto& [kind, count] : summary.collections) {
      kinds_[kind][side] += count;
    }
  }

  /// A line for each kind and cause, with each side's mean: "Scavenge (new space): old 12, new 30.5".
  std::vector<std::string> describe(const Job& job) const {
    std::vector<std::string> lines;
    for (const auto& [kind, counts] : kinds_) {
      std::string means;
      for (const auto& [side, runs] : runs_) {
        const double total = counts.contains(side) ? counts.at(side) : 0;
        means += fmt::format("{}{} {:.5g}", means.empty() ? "" : ", ", job.sides[side].info.name,
                             std::round(10 * total / runs) / 10);
      }
      lines.push_back(fmt::format("{}: {}", kind, means));
    }
    return lines;
  }

 private:
  std::map<std::size_t, int> runs_;
  std::map<std::string, std::map<std::size_t, int>> kinds_;
};

GcSummary run_with_gc_log(CaseRunner& runner, std::size_t side, const CaseId& id) {
  const TemporaryDirectory folder;
  Launch launch = runner.prepare(side, id, runner.least_work(side));
  request_gc_log(launch.command, runner.job().gc_log.empty() ? "auto" : runner.job().gc_log);
  if (launch.log.empty()) {
    launch.log = folder.path() / "log";
  }
  runner.run(side, id, launch);
  auto summary = read_gc_log(launch.log);
  if (!summary) {
    throw Unmeasurable(fmt::format(
        "{} printed no GC log; run it on the Dart VM or on Java 9 or later, and do not redirect its stderr",
        runner.job().sides[side].info.name));
  }
  return std::move(*summary);
}

class GcInstrument : public Instrument {
 public:
  void run_own_pass(const Surveyed& surveyed) override {
    const Job& job = surveyed.job;
    const auto metrics = metric_names(MetricFamily::gc);
    if (job.gc_log.empty() && std::ranges::none_of(metrics, std::bind_front(gates_on, std::cref(job)))) {
      return;
    }
    CaseRunner runner(surveyed.stage);
    std::map<std::string, CollectionTally> tallies;
    const std::string note = surveyed.stage.traits.fixed_time
                                 ? "the harness runs for a fixed time, so faster code collects more"
                                 : "";
    const auto take = [&](std::size_t side, const CaseId& id) {
      const GcSummary summary = run_with_gc_log(runner, side, id);
      tallies[id.name].add(side, summary);
      return std::vector<Reading>{
          {.metric = "gc-count", .value = static_cast<double>(summary.count()), .note = note},
          {.metric = "gc-time", .value = summary.pause_ns, .note = note}};
    };
    run_pass(surveyed, found_, runner, {.metrics = metrics, .take = take, .per_launch = true});
    for (const Case& subject : surveyed.cases) {
      for (const std::string& line : tallies[subject.name].describe(job)) {
        note_metric(found_, subject, "gc-count", line);
      }
    }
  }
};

}  // namespace

std::unique_ptr<Instrument> make_gc_instrument() { return std::make_unique<GcInstrument>(); }

}  // namespace tandem
