#include "measure/instrument.hpp"

namespace tandem {
namespace {

/// What wait4 says about a timed process, which costs nothing to collect.
class ProcessUsage : public Instrument {
 public:
  bool rides_along() const override { return true; }

  void after(Runner& /*runner*/, const Launch& /*launch*/, Trial& trial) override {
    const Usage& usage = trial.output.usage;
    auto& samples = trial.observation.at(0).samples;
    if (usage.cpu) {
      samples.push_back({{"cpu-time", "ns"}, {usage.cpu->count() * 1e9}});
    }
    if (usage.max_rss_bytes) {
      samples.push_back({{"max-rss", "bytes"}, {static_cast<double>(*usage.max_rss_bytes)}});
    }
  }
};

}  // namespace

std::vector<std::unique_ptr<Instrument>> make_instruments(const Job& job) {
  std::vector<std::unique_ptr<Instrument>> instruments;
  if (make_harness(job.harness)->traits().measures_process) {
    instruments.push_back(std::make_unique<ProcessUsage>());
  }
  return instruments;
}

}  // namespace tandem
