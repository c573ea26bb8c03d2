#include "binary/needs.hpp"
#include "binary/executable.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>

#include "process/files.hpp"
#include "process/system.hpp"

namespace tandem {

BOOST_AUTO_TEST_SUITE(elf_needs)

BOOST_AUTO_TEST_CASE(a_system_program_needs_a_loader_and_no_library_of_its_own) {
  const Executable needs = read_executable("/bin/sh").value_or(Executable{});
  BOOST_TEST(can_run(describe_machine().at("architecture"), needs.architecture));
  BOOST_TEST(fs::exists(needs.loader));
  BOOST_TEST(std::ranges::count(needs.libraries, "libc.so.6") == 1);
  BOOST_TEST(own_libraries("/bin/sh").empty());
}

BOOST_AUTO_TEST_CASE(other_files_are_not_elf) {
  for (const char* path : {"/", "/dev/null", "/no/such/file", "/etc/passwd"}) {
    BOOST_TEST(!read_executable(path), path);
  }
}

BOOST_AUTO_TEST_CASE(only_known_misfits_are_refused) {
  BOOST_TEST(can_run("aarch64", "arm"));
  BOOST_TEST(can_run("armv8l", "aarch64"));
  BOOST_TEST(can_run("newcpu", "x86_64"));
  BOOST_TEST(can_run("x86_64", ""));
  BOOST_TEST(!can_run("armv7l", "aarch64"));
  BOOST_TEST(!can_run("aarch64", "x86_64"));
  BOOST_TEST(!can_run("x86_64", "riscv64"));
}

BOOST_AUTO_TEST_CASE(a_damaged_program_is_read_as_far_as_it_goes) {
  const TemporaryDirectory folder;
  const std::string whole = read_bytes("/bin/sh").value_or("");
  std::mt19937 random(8);
  for (int i = 0; i < 60; ++i) {
    std::string damaged = whole.substr(0, i % 2 == 0 ? whole.size() : 16 + random() % 2000);
    for (int changes = 0; changes < 20; ++changes) {
      damaged[4 + random() % (std::min<std::size_t>(damaged.size(), 800) - 4)] = static_cast<char>(random());
    }
    write_atomically(folder.path() / "program", damaged);
    BOOST_TEST(read_executable(folder.path() / "program").has_value());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
