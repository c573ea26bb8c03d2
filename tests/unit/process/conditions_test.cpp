#include "process/conditions.hpp"

#include <boost/test/unit_test.hpp>

#include "process/files.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(conditions)

BOOST_AUTO_TEST_CASE(a_noisy_machine_gets_advice_on_everything) {
  const TemporaryDirectory root;
  const fs::path cpu = root.path() / "sys/devices/system/cpu";
  write_atomically(root.path() / "proc/loadavg", "3.50 1.00 0.50 2/100 7\n");
  write_atomically(cpu / "cpu0/cpufreq/scaling_governor", "powersave\n");
  write_atomically(cpu / "intel_pstate/no_turbo", "0\n");
  write_atomically(cpu / "smt/active", "1\n");
  std::string states;
  for (const auto& condition : read_conditions(4, root.path())) {
    BOOST_TEST(!condition.advice.empty());
    states += condition.state + ";";
  }
  BOOST_TEST(states == "3.50 on 4 cores;powersave;on;on;");
}

BOOST_AUTO_TEST_CASE(what_is_hidden_is_not_called_off) {
  const TemporaryDirectory root;
  for (const auto& condition : read_conditions(4, root.path())) {
    BOOST_TEST(condition.state == "not shown to this system");
  }
}

BOOST_AUTO_TEST_CASE(steal_is_a_share_of_the_time_that_passed) {
  const TemporaryDirectory root;
  write_atomically(root.path() / "proc/stat", "cpu  100 0 0 100 0 0 0 50 40 0\n");
  const ProcessorTime before = read_processor_time(root.path());
  write_atomically(root.path() / "proc/stat", "cpu  150 0 0 140 0 0 0 60 90 0\n");
  BOOST_TEST(steal_between(before, read_processor_time(root.path())).state == "10.0% during the trial");
}

BOOST_AUTO_TEST_SUITE_END()
