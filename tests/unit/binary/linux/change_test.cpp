#include "binary/change/change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "launch/tracer.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"

using namespace tandem;

namespace {

constexpr int case_count = 25;
constexpr int knobs_of_one_case = 24;
constexpr int knob_count = 27;

/// The driver carries only the tracer for its own processor.
fs::path foreign_tracer() {
  static const TemporaryDirectory folder;
  fs::path library = folder.path() / "tracer.so";
  if (!fs::exists(library)) {
    const ToolOutput output =
        run_tool({{"aarch64-linux-gnu-g++", "-std=c++20", "-O2", "-shared", "-fPIC", "-fno-exceptions", "-I.",
                   "-Wl,--as-needed,-z,now", "agent/tracer/tracer.cpp", "agent/tracer/made_code.cpp", "-o",
                   library.generic_string()},
                  {},
                  "../../src"});
    BOOST_TEST_REQUIRE(output.succeeded(), output.err);
  }
  return library;
}

/// The program in tests/programs/mutable, with some of its knobs turned.
class Mutant {
 public:
  Mutant(std::string_view compiler, unsigned turned, unsigned unused)
      : is_foreign_(contains(compiler, "aarch64")) {
    const auto compile = [&](std::vector<std::string> words) {
      const auto own = split_blanks(compiler);
      words.insert(words.begin(), own.begin(), own.end());
      words.insert(words.end(),
                   {"-std=c++17", fmt::format("-DTURNED={}", turned), fmt::format("-DUNUSED={}", unused)});
      const ToolOutput output = run_tool({words, {}, "../programs/mutable"});
      BOOST_TEST_REQUIRE(output.succeeded(), output.err);
    };
    files = {folder_.path() / "program"};
    if (is_foreign_) {
      compile({"program.cpp", "library.cpp", "-o", files[0].generic_string()});
      return;
    }
    files.push_back(folder_.path() / "libown.so");
    compile({"-shared", "-fPIC", "library.cpp", "-o", files[1].generic_string()});
    compile({"program.cpp", "-L", folder_.path().generic_string(), "-lown", "-Wl,-rpath,$ORIGIN", "-o",
             files[0].generic_string()});
  }

  std::string behaviour(int chosen) const {
    const ToolOutput output = run_tool(command(chosen));
    BOOST_TEST_REQUIRE(output.succeeded(), output.err);
    return output.out;
  }

  bool runs_any_of(int chosen, const std::vector<ChangedFunction>& functions) const {
    Tracer tracer(functions);
    Launch launch{.command = command(chosen)};
    tracer.attach(launch);
    if (is_foreign_) {
      launch.command.environment.erase("LD_AUDIT");
      launch.command.environment["QEMU_SET_ENV"] = "LD_AUDIT=" + foreign_tracer().generic_string();
    }
    BOOST_TEST_REQUIRE((run_process(launch).succeeded() && tracer.is_complete()));
    return !tracer.hits().empty();
  }

  std::vector<fs::path> files;

 private:
  Command command(int chosen) const {
    Command run{{files[0].generic_string(), std::to_string(chosen), "2"}};
    if (is_foreign_) {
      run.argv.insert(run.argv.begin(), {"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"});
    }
    return run;
  }

  bool is_foreign_;
  TemporaryDirectory folder_;
};

const std::vector<std::string> compilers{
    "g++ -O2",
    "g++ -O0 -fuse-ld=gold",
    "g++ -O3 -fno-pie -no-pie -fcf-protection",
    "g++ -Os -fuse-ld=mold -fno-plt -ffunction-sections -fdata-sections -Wl,--gc-sections",
    "g++ -O2 -flto -Wl,-z,pack-relative-relocs,-z,now",
    "clang++ -O2 -fuse-ld=lld",
    "clang++ -O1 -fno-pie -no-pie -Wno-unused-command-line-argument",
    "aarch64-linux-gnu-g++ -O2",
    "clang++ --target=aarch64-linux-gnu -O2 -fuse-ld=lld",
};

/// Returns how many cases that behave as before were said to meet the change.
int check_mutant(const Mutant& original, const std::vector<std::string>& behaviours, const Mutant& mutant,
                 unsigned turned) {
  const Change change = find_change(original.files, mutant.files);
  BOOST_TEST_CONTEXT("knobs " << std::hex << turned << ", " << change.unaccounted) {
    BOOST_TEST((change.unaccounted.empty() || turned >> knobs_of_one_case != 0));
    int differing = 0;
    int suspected = 0;
    for (int chosen = 0; chosen < case_count; ++chosen) {
      const bool meets = !change.unaccounted.empty() || mutant.runs_any_of(chosen, change.functions);
      const bool differs = mutant.behaviour(chosen) != behaviours[static_cast<std::size_t>(chosen)];
      BOOST_TEST((meets || !differs), "case " << std::dec << chosen << " differs, and meets no change");
      differing += differs ? 1 : 0;
      suspected += meets && !differs ? 1 : 0;
    }
    BOOST_TEST(differing >= std::popcount(turned));
    return suspected;
  }
  return 0;
}

/// Each side is a shared library, made of this source with these flags.
Change change_in_library(std::string_view source, const std::array<std::string, 2>& flags) {
  const TemporaryDirectory folder;
  write_atomically(folder.path() / "own.cpp", source);
  for (const std::string& flag : flags) {
    const ToolOutput output = run_tool(
        {{"g++", "-O2", "-shared", "-fPIC", flag, "own.cpp", "-o", "lib" + flag}, {}, folder.path()});
    BOOST_TEST_REQUIRE(output.succeeded(), output.err);
  }
  return find_change(std::array{folder.path() / ("lib" + flags[0])},
                     std::array{folder.path() / ("lib" + flags[1])});
}

std::string why_unaccounted(const std::string& bytes, const fs::path& original) {
  const TemporaryDirectory folder;
  write_atomically(folder.path() / "program", bytes);
  return find_change(std::array{original}, std::array{folder.path() / "program"}).unaccounted;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(changes)

BOOST_DATA_TEST_CASE(whenever_behaviour_differs_the_case_meets_a_change, compilers, compiler) {
  constexpr int knobs_at_once = 4;
  const auto seed = environment_variable("TANDEM_TEST_SEED").value_or("") + compiler;
  std::seed_seq sequence(seed.begin(), seed.end());
  std::mt19937 random(sequence);
  const Mutant original(compiler, 0, random() % 2 * 7);
  std::vector<std::string> behaviours(case_count);
  for (int chosen = 0; chosen < case_count; ++chosen) {
    behaviours[static_cast<std::size_t>(chosen)] = original.behaviour(chosen);
  }
  std::vector<int> knobs(knobs_of_one_case);
  std::iota(knobs.begin(), knobs.end(), 0);
  std::ranges::shuffle(knobs, random);
  int suspected = 0;
  for (std::size_t first = 0; first < knobs.size(); first += knobs_at_once) {
    unsigned turned = 0;
    for (const int knob : std::span(knobs).subspan(first, knobs_at_once)) {
      turned |= 1U << knob;
    }
    suspected += check_mutant(original, behaviours, Mutant(compiler, turned, random() % 40), turned);
  }
  // Calling everything changed would pass the rest. GCC reaches all variables of AArch64 from one address.
  BOOST_TEST(suspected < (compiler.starts_with("aarch64") ? 110 : 60));
  for (int knob = knobs_of_one_case; knob < knob_count; ++knob) {
    check_mutant(original, behaviours, Mutant(compiler, 1U << knob, 0), 1U << knob);
  }
}

BOOST_DATA_TEST_CASE(code_that_has_only_moved_is_no_change, compilers, compiler) {
  const Mutant plain(compiler, 0, 0);
  const Mutant padded(compiler, 0, 33);
  for (const Change& change :
       {find_change(plain.files, padded.files), find_change(padded.files, plain.files)}) {
    BOOST_TEST(change.unaccounted == "");
    for (const ChangedFunction& function : change.functions) {
      // That one may take the address just before its array, where other data now lies.
      BOOST_TEST(function.name == "one_based(int)");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_function_that_uses_changed_data_names_it) {
  const Change change = find_change(Mutant("g++ -O2", 0, 0).files, Mutant("g++ -O2", 1U << 3, 0).files);
  BOOST_TEST_REQUIRE(change.functions.size() == 1U);
  BOOST_TEST(change.functions[0].name == "library_lookup(int)");
  BOOST_TEST(change.functions[0].data == "library_lookup(int)::hidden");
}

BOOST_AUTO_TEST_CASE(a_call_that_now_goes_through_a_stub_is_a_change) {
  const Change change =
      change_in_library("int inner(int i) { return i; } int outer(int i) { return inner(i) + 1; }",
                        {"-Wl,-Bsymbolic-functions", "-Wl,-O1"});
  BOOST_TEST(std::ranges::count(change.functions, "outer(int)", &ChangedFunction::name) == 1);
}

BOOST_AUTO_TEST_CASE(an_initialiser_that_only_got_another_name_is_no_change) {
  const Change change =
      change_in_library("LINKAGE int first() { return 1; } int seed(); static volatile int kept = seed();",
                        {"-DLINKAGE=static", "-DLINKAGE=extern"});
  BOOST_TEST(change.unaccounted == "");
  BOOST_TEST_REQUIRE(change.functions.size() == 1U);
  BOOST_TEST(change.functions[0].name == "first()");
}

BOOST_AUTO_TEST_CASE(data_that_may_be_found_by_name_reaches_every_case) {
  const Change change =
      change_in_library("int size = SIZE; int never_run(void) { return size; }", {"-DSIZE=1", "-DSIZE=2"});
  BOOST_TEST(change.unaccounted.starts_with("size of "), change.unaccounted);
}

BOOST_AUTO_TEST_CASE(what_cannot_be_read_counts_as_changed) {
  const Mutant original("g++ -O2", 0, 0);
  const std::string bytes = read_bytes(Mutant("g++ -O2", 1U << 4, 0).files[0]).value_or("");
  BOOST_TEST(why_unaccounted(bytes, original.files[0]) == "");
  BOOST_TEST(why_unaccounted(read_bytes(Mutant("g++ -O2 -s", 1U << 4, 0).files[0]).value_or(""),
                             original.files[0]) == "program is stripped");
  BOOST_TEST(contains(why_unaccounted(bytes.substr(0, bytes.size() - 100), original.files[0]), "cut short"));
  BOOST_TEST(
      contains(why_unaccounted(std::string(bytes).replace(18, 1, "\xf3"), original.files[0]), "x86-64"));
  BOOST_TEST(why_unaccounted("#!/bin/sh\n", original.files[0]) != "");
}

BOOST_DATA_TEST_CASE(a_damaged_program_is_read_or_refused,
                     boost::unit_test::data::make({"g++ -O2", "aarch64-linux-gnu-g++ -O2"}), compiler) {
  const Mutant original(compiler, 0, 0);
  const std::string bytes = read_bytes(original.files[0]).value_or("");
  std::mt19937 random(1);
  int refused = 0;
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::string damaged = bytes;
    for (int hit = 0; hit < 12; ++hit) {  // the tables lie at both ends
      const std::size_t place = random() % 9000;
      damaged[hit % 2 == 0 ? place : bytes.size() - 1 - place] = static_cast<char>(random());
    }
    refused += why_unaccounted(damaged, original.files[0]).empty() ? 0 : 1;
  }
  BOOST_TEST(refused > 10);
}

BOOST_AUTO_TEST_SUITE_END()
