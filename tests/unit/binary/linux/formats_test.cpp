// Real programs for Windows and macOS, which Clang and lld link on Linux.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "binary/code.hpp"
#include "binary/executable.hpp"
#include "binary/needs.hpp"
#include "model/error.hpp"
#include "process/files.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"

using namespace tandem;

namespace {

struct ForeignSystem {
  const char* target;
  const char* library;
  const char* library_flags;
  const char* program_flags;
};

constexpr std::array foreign_systems{
    ForeignSystem{"x86_64-pc-windows-msvc", "own.dll", "-Wl,/noentry,/export:first,/export:other",
                  "own.lib -Wl,/entry:main,/subsystem:console"},
    ForeignSystem{"arm64-apple-macos11", "libown.1.dylib",
                  "-mlinker-version=600 -Wl,-install_name,@rpath/libown.1.dylib",
                  "-mlinker-version=600 libown.1.dylib -Wl,-rpath,@loader_path"}};

/// It has 5,000 bytes of constants, 70,000 of variables and a library.
fs::path link_foreign(const ForeignSystem& system, const fs::path& folder, const std::string& result) {
  const auto clang = [&](const std::string& words) {
    const ToolOutput done =
        run_tool({.argv = split_words(fmt::format("clang --target={} -g -O1 -nostdlib -fuse-ld=lld {}",
                                                  system.target, words)),
                  .directory = folder});
    BOOST_TEST_REQUIRE(done.succeeded(), done.tail);
  };
  write_atomically(folder / "own.c",
                   "int first(int x) { return x; }\nint other(int x) { return -x; }\n"
                   "void binder(void) __asm__(\"dyld_stub_binder\");\nvoid binder(void) {}\n");
  write_atomically(folder / "main.c",
                   "int first(int), other(int);\nconst char table[5000] = {1};\nchar variable[70000] = {1};\n"
                   "int main(int n, char** w) { return table[n] + variable[n] + " +
                       result + "; }\n");
  clang(fmt::format("-shared own.c -o {} {}", system.library, system.library_flags));
  clang(fmt::format("main.c -o app.exe {}", system.program_flags));
  return folder / "app.exe";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(foreign_formats)

BOOST_AUTO_TEST_CASE(size_libraries_and_identity_are_read) {
  for (const ForeignSystem& system : foreign_systems) {
    BOOST_TEST_INFO_SCOPE(system.target);
    const TemporaryDirectory top;
    const fs::path program = link_foreign(system, top.path() / "a", "first(n) + 1");
    const auto size = code_size(program).value_or(0);
    BOOST_TEST((size > 5000 && size < 10000), size);
    BOOST_TEST((own_libraries(program) == std::vector{fs::canonical(top.path()) / "a" / system.library}));

    const fs::path again = link_foreign(system, top.path() / "b", "first(n)\n/* moved */ + 1");
    BOOST_TEST((read_bytes(again) != read_bytes(program)));
    BOOST_TEST(same_code(program, again));
    BOOST_TEST(same_code(top.path() / "a" / system.library, top.path() / "b" / system.library));
    BOOST_TEST(!same_code(program, link_foreign(system, top.path() / "c", "first(n) + 2")));
    BOOST_TEST(!same_code(program, link_foreign(system, top.path() / "d", "other(n) + 1")));
  }
}

BOOST_AUTO_TEST_CASE(a_universal_file_counts_each_processor) {
  const TemporaryDirectory top;
  ForeignSystem intel = foreign_systems[1];
  intel.target = "x86_64-apple-macos11";
  const fs::path first = link_foreign(foreign_systems[1], top.path() / "a", "first(n)");
  const fs::path second = link_foreign(intel, top.path() / "b", "first(n)");
  const fs::path both = top.path() / "both";
  const fs::path tools = fs::canonical(find_program("llvm-size").value_or("")).parent_path();
  BOOST_TEST_REQUIRE(
      run_tool({{tools / "llvm-lipo", "-create", first, second, "-output", both}}).succeeded());
  BOOST_TEST(code_size(both).value_or(0) == code_size(first).value_or(1) + code_size(second).value_or(1));
}

BOOST_AUTO_TEST_CASE(damage_is_an_error_or_harmless_and_a_cut_file_equals_no_other) {
  std::mt19937 random(1);
  for (const ForeignSystem& system : foreign_systems) {
    const TemporaryDirectory top;
    const fs::path program = link_foreign(system, top.path(), "first(n)");
    const std::string whole = read_bytes(program).value_or("");
    const fs::path damaged = top.path() / "damaged";
    for (int trial = 0; trial < 500; ++trial) {
      std::string bytes = whole.substr(0, 600 + random() % 20000);
      for (int flips = trial % 8; flips > 0; --flips) {
        bytes[random() % 600] = static_cast<char>(random());
      }
      write_atomically(damaged, bytes);
      BOOST_TEST(!same_code(program, damaged));
      if (read_executable(damaged).value_or(Executable()).damaged) {
        BOOST_CHECK_THROW(code_size(damaged), Error);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
