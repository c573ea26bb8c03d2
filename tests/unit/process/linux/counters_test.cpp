#include "process/counters.hpp"

#include <boost/test/unit_test.hpp>
#include <cerrno>
#include <map>

#include "process/run.hpp"

using namespace tandem;

namespace {

CounterReading combined(const std::vector<RawCount>& counts) {
  return combine_counts("instructions", counts).value_or(CounterReading{.value = -1});
}

void add_pmu(const fs::path& devices, const std::string& name, const std::string& type, const char* cores) {
  write_atomically(devices / name / "type", type + "\n");
  write_atomically(devices / name / cores, "0-3\n");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(counters)

BOOST_AUTO_TEST_CASE(a_count_that_ran_throughout_is_kept) {
  const CounterReading reading = combined({{1000, 50, 50}});
  BOOST_TEST(reading.value == 1000);
  BOOST_TEST(!reading.scaled);
}

BOOST_AUTO_TEST_CASE(a_multiplexed_count_is_extrapolated_and_marked) {
  const CounterReading reading = combined({{1000, 100, 25}});
  BOOST_TEST(reading.value == 4000);
  BOOST_TEST(reading.scaled);
}

BOOST_AUTO_TEST_CASE(a_counter_that_never_ran_is_absent_not_zero) {
  BOOST_TEST(!combine_counts("cycles", std::vector<RawCount>{{0, 100, 0}}));
  BOOST_TEST(!combine_counts("cycles", {}));
}

BOOST_AUTO_TEST_CASE(the_cores_of_a_hybrid_cpu_add_up_without_scaling) {
  const CounterReading moved = combined({{700, 1000000, 600000}, {200, 1000010, 399990}});
  BOOST_TEST(moved.value == 900);
  BOOST_TEST(!moved.scaled);
  const CounterReading pinned = combined({{0, 1000, 0}, {200, 1000, 1000}});
  BOOST_TEST(pinned.value == 200);
  BOOST_TEST(!pinned.scaled);
}

BOOST_AUTO_TEST_CASE(time_on_a_core_without_the_event_is_scaling) {
  const CounterReading reading = combined({{300, 1000, 500}, {100, 1000, 300}});
  BOOST_TEST(reading.value == 500);
  BOOST_TEST(reading.scaled);
}

BOOST_AUTO_TEST_CASE(hybrid_cpus_are_found_in_sysfs) {
  const TemporaryDirectory devices;
  add_pmu(devices.path(), "uncore_imc", "14", "cpumask");
  add_pmu(devices.path(), "cpu_core", "4", "cpus");
  BOOST_TEST(hybrid_core_types(devices.path()).empty());
  add_pmu(devices.path(), "cpu_atom", "10", "cpus");
  BOOST_TEST(hybrid_core_types(devices.path()) == (std::vector<std::uint32_t>{4, 10}));
  BOOST_TEST(hybrid_core_types(devices.path() / "missing").empty());
}

BOOST_AUTO_TEST_CASE(refusals_say_what_to_enable) {
  BOOST_TEST(explain_counter_error(EACCES, true).find("perf_event_paranoid=2") != std::string::npos);
  BOOST_TEST(explain_counter_error(EACCES, false).find("perf_event_paranoid=1") != std::string::npos);
  BOOST_TEST(explain_counter_error(EPERM, true).find("CAP_PERFMON") != std::string::npos);
  BOOST_TEST(explain_counter_error(ENOENT, true).find("PMU") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_real_run_gives_the_counters_that_the_probe_promised_and_no_others) {
  Launch launch{.command = {.argv = {"sh", "-c", "sleep 0.01; sleep 0.01; sleep 0.01; true"}}};
  std::map<std::string, bool> promised;
  for (const CounterSupport& counter : probe_counters()) {
    BOOST_TEST(counter.available == counter.reason.empty());
    // More hardware events than fit at once might not all run in so short a time.
    if (!counter.hardware || !counter.available || counter.metric == "instructions") {
      launch.counters.push_back(counter.metric);
      promised[counter.metric] = counter.available;
    }
  }
  std::map<std::string, double> values;
  for (const CounterReading& reading : run_process(launch).usage.counters) {
    values[reading.metric] = reading.value;
  }
  for (const auto& [metric, available] : promised) {
    BOOST_TEST(values.contains(metric) == available, metric);
  }
  BOOST_TEST((!promised["cpu-time"] || values["cpu-time"] > 0));
  BOOST_TEST((!promised["context-switches"] || values["context-switches"] >= 3));
  BOOST_TEST((!promised["page-faults"] || values["page-faults"] >= 100));
}

BOOST_AUTO_TEST_SUITE_END()
