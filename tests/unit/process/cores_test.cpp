#include "process/cores.hpp"

#include <boost/test/unit_test.hpp>

#include "process/files.hpp"

BOOST_AUTO_TEST_SUITE(cores)

BOOST_AUTO_TEST_CASE(two_threads_of_a_core_count_once_and_a_quota_limits_the_rest) {
  const tandem::TemporaryDirectory root;
  for (const int core : {0, 1, 2, 3}) {
    tandem::write_atomically(
        root.path() / ("sys/devices/system/cpu/cpu" + std::to_string(core)) / "topology/thread_siblings_list",
        core % 2 == 0 ? "0,2\n" : "1,3\n");
  }
  BOOST_TEST(tandem::separate_cores({2, 3, 0, 1}, root.path()) == (std::vector{2, 3}));
  tandem::write_atomically(root.path() / "sys/fs/cgroup/cpu.max", "max 100000\n");
  BOOST_TEST(tandem::separate_cores({0, 1, 2, 3}, root.path()).size() == 2U);
  tandem::write_atomically(root.path() / "sys/fs/cgroup/cpu.max", "150000 100000\n");
  BOOST_TEST(tandem::separate_cores({0, 1, 2, 3}, root.path()).size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_shared_cache_is_the_largest) {
  const tandem::TemporaryDirectory root;
  BOOST_TEST(!tandem::shared_cache_bytes(root.path()).has_value());
  tandem::write_atomically(root.path() / "sys/devices/system/cpu/cpu0/cache/index0/size", "32K\n");
  tandem::write_atomically(root.path() / "sys/devices/system/cpu/cpu0/cache/index1/size", "8192K\n");
  BOOST_TEST(tandem::shared_cache_bytes(root.path()).value_or(0) == 8 << 20);
}

BOOST_AUTO_TEST_SUITE_END()
