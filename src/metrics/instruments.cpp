#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "metrics/metric_instruments.hpp"
#include "metrics/pass.hpp"
#include "model/metrics.hpp"
#include "profile/gc_log.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

void require_known_gates(const Job& job, const std::set<std::string>& from_harness) {
  std::set<std::string> known = from_harness;
  for (std::string& name : metric_names()) {
    known.insert(std::move(name));
  }
  for (const Gate& gate : job.policy.gates) {
    if (!known.contains(gate.metric)) {
      throw UsageError(unknown_choice("metric", gate.metric, {known.begin(), known.end()}));
    }
  }
}

/// A harness's own metrics are known only once it has run, but still before any round is spent.
class HarnessGates : public Instrument {
 public:
  void run_own_pass(const Surveyed& surveyed) override {
    std::set<std::string> reported;
    bool all_ran = true;
    for (const Case& subject : surveyed.cases) {
      for (const SideState& side : subject.sides) {
        all_ran = all_ran && side.presence != Presence::failed;
        for (const Sample& sample :
             side.first ? std::span(side.first->observation.samples) : std::span<const Sample>()) {
          reported.insert(sample.metric.name);
        }
      }
    }
    if (reported.empty()) {
      return;
    }
    if (all_ran && surveyed.job.policy.shard.count == 1) {  // another shard may have the cases that report it
      require_known_gates(surveyed.job, reported);
    }
    for (const std::string& metric : not_from_harness(surveyed, {"time", "cpu-time"})) {
      if (gates_on(surveyed.job, metric)) {
        give_up_on(surveyed, found_, {&metric, 1},
                   fmt::format("{} does not report it; gate on {}", surveyed.job.harness.name,
                               surveyed.cases.front().main_metric().name));
      }
    }
  }
};

}  // namespace

std::vector<std::unique_ptr<Instrument>> make_instruments(const Job& job) {
  if (gates_on(job, "file-size") && job.file_size.empty()) {
    throw UsageError("the metric file-size needs a file; name it with FILE_SIZE (--file-size)");
  }
  if (!job.gc_log.empty()) {
    require_gc_runtime(job.gc_log);
  }
  std::vector<std::unique_ptr<Instrument>> instruments;
  if (traits_of(job.harness).measures_process) {
    require_known_gates(job, {});
  } else {
    instruments.push_back(std::make_unique<HarnessGates>());
  }
  instruments.push_back(make_size_instrument());
  instruments.push_back(make_usage_instrument(job));
  instruments.push_back(make_counter_instrument(job));
  instruments.push_back(make_gc_instrument());
  return instruments;
}

}  // namespace tandem
