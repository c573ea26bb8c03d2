#include "process/conditions.hpp"

#include <fmt/core.h>

#include <fstream>

namespace tandem {
namespace {

constexpr const char* not_shown = "not shown to this system";

/// Empty if the file is missing.
std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

Condition load_condition(std::size_t cores, const fs::path& root) {
  double load = 0;
  if (!(std::ifstream(root / "proc/loadavg") >> load)) {
    return {"load", not_shown};
  }
  return {"load", fmt::format("{:.2f} on {} cores", load, cores),
          load > 0.5 * static_cast<double>(cores)
              ? "other work competes for cores and caches; verdicts take longer"
              : ""};
}

Condition governor_condition(const fs::path& cpu) {
  const std::string governor = first_word(cpu / "cpu0/cpufreq/scaling_governor");
  if (governor.empty()) {
    return {"governor", not_shown};
  }
  return {"governor", governor,
          governor == "performance"
              ? ""
              : "the clock follows the load; `cpupower frequency-set -g performance` steadies it"};
}

Condition switch_condition(const char* name, const std::string& value, const char* on, const char* advice) {
  if (value.empty()) {
    return {name, not_shown};
  }
  return value == on ? Condition{name, "on", advice} : Condition{name, "off"};
}

}  // namespace

ProcessorTime read_processor_time(const fs::path& root) {
  // "cpu user nice system idle iowait irq softirq steal", and then guest times that user already includes.
  constexpr int fields_to_steal = 8;
  std::ifstream stat(root / "proc/stat");
  std::string label;
  stat >> label;
  ProcessorTime time;
  double ticks = 0;
  for (int field = 1; field <= fields_to_steal && stat >> ticks; ++field) {
    time.total += ticks;
    time.stolen = field == fields_to_steal ? ticks : 0;
  }
  return time;
}

std::vector<Condition> read_conditions(std::size_t cores, const fs::path& root) {
  const fs::path cpu = root / "sys/devices/system/cpu";
  const std::string no_turbo = first_word(cpu / "intel_pstate/no_turbo");
  return {
      load_condition(cores, root), governor_condition(cpu),
      switch_condition("turbo", no_turbo.empty() ? first_word(cpu / "cpufreq/boost") : no_turbo,
                       no_turbo.empty() ? "1" : "0",
                       "the clock follows temperature; turning it off steadies long runs"),
      switch_condition("SMT", first_word(cpu / "smt/active"), "1",
                       "work on a core's other thread slows a benchmark; keep the machine otherwise idle")};
}

Condition steal_between(const ProcessorTime& before, const ProcessorTime& after) {
  if (after.total <= before.total) {
    return {"steal time", not_shown};
  }
  const double share = (after.stolen - before.stolen) / (after.total - before.total);
  return {"steal time", fmt::format("{:.1f}% during the trial", 100 * share),
          share > 0.01 ? "the host gives these cores to other machines; a dedicated runner is quieter" : ""};
}

}  // namespace tandem
