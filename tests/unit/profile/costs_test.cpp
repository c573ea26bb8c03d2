#include "profile/costs.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <sstream>

#include "model/error.hpp"
#include "process/files.hpp"
#include "profile/function_changes.hpp"
#include "profile/valgrind.hpp"

using namespace tandem;

namespace {

constexpr std::string_view cachegrind_text = R"(desc: I1 cache: 32768 B, 64 B, 8-way associative
cmd: ./parse big.json
events: Ir Bc Bcm Bi Bim 
fl=/src/parse.cpp
fn=parse(char const*)
10 100 20 3 0 0
12 300 40 1 5 2
fl=/usr/include/c++/12/bits/stl_vector.h
fn=parse(char const*) [clone .cold]
99 600
fl=???
fn=???
0 7 0 0 0 0
summary: 1007 60 4 5 2
)";

constexpr std::string_view callgrind_text = R"(# callgrind format
version: 1
desc: Trigger: Program termination
positions: line
events: Ir
summary: 50

ob=/lib/libz.so.1
fl=???
fn=0x0000000000001ab0
0 20

ob=/build/parse
fl=/src/main.cpp
fn=main
5 10
cob=/lib/libz.so.1
cfi=???
cfn=0x0000000000001ab0
calls=1 0 
6 20
fi=/src/inline.hpp
3 15
fe=/src/main.cpp
7 5

totals: 50)";

CostFile parsed_costs(std::string_view text) {
  std::istringstream input{std::string(text)};
  return parse_cost_file(input, "profile");
}

Costs costs_of(const std::map<std::string, double>& functions) {
  Costs costs;
  for (const auto& [name, instructions] : functions) {
    costs.functions[name] = {instructions, {{{"/src/" + name + ".c", 1}, instructions}}};
    costs.events["Ir"] += instructions;
  }
  return costs;
}

/// One dump for each letter: S(tart) and F(inish) of a timed loop. The nth holds 10^n instructions.
std::vector<CostFile> loop_dumps(std::string_view letters) {
  const std::vector<std::string> words = valgrind_launcher({Scope::timed_loops}, "out");
  std::vector<CostFile> files;
  double instructions = 1;
  for (const char letter : letters) {
    files.push_back({"", words[words.size() - (letter == 'S' ? 2 : 1)], costs_of({{"f", instructions}})});
    instructions *= 10;
  }
  return files;
}

double loop_instructions(std::string_view letters, int threads, int skip = 0) {
  return last_timed_loop(loop_dumps(letters), threads, skip).value_or(Costs{}).instructions();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(costs)

BOOST_AUTO_TEST_CASE(a_function_is_summed_over_inlined_files_and_clones) {
  const CostFile file = parsed_costs(cachegrind_text);
  BOOST_TEST(file.costs.functions.at("parse(char const*)").instructions == 1000);
  BOOST_TEST(file.costs.functions.at("(no symbol)").instructions == 7);
  BOOST_TEST(simulated_count(file.costs, "instructions").value_or(0) == 1007);
  BOOST_TEST(simulated_count(file.costs, "branch-misses").value_or(0) == 6);
  BOOST_TEST(!simulated_count(file.costs, "llc-misses"));
  BOOST_TEST(!simulated_count(file.costs, "cycles"));
}

BOOST_AUTO_TEST_CASE(a_callee_is_not_counted_in_its_caller) {
  const CostFile file = parsed_costs(callgrind_text);
  BOOST_TEST(file.trigger == "Program termination");
  BOOST_TEST(file.costs.functions.at("main").instructions == 30);
  BOOST_TEST(file.costs.functions.at("main").lines.at({"/src/inline.hpp", 3}) == 15);
  BOOST_TEST(file.costs.functions.at("(no symbol, in libz.so.1)").instructions == 20);
}

BOOST_AUTO_TEST_CASE(a_file_cut_anywhere_is_refused_or_complete) {
  for (const std::string_view text : {cachegrind_text, callgrind_text}) {
    for (std::size_t length = 0; length < text.size(); ++length) {
      try {
        const double instructions = parsed_costs(text.substr(0, length)).costs.instructions();
        BOOST_TEST(instructions == parsed_costs(text).costs.instructions());
      } catch (const Error& error) {
        BOOST_TEST(std::string_view(error.what()).starts_with("profile, line "));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(whatever_is_accepted_adds_up) {
  std::mt19937 random(5);
  for (int attempt = 0; attempt < 2000; ++attempt) {
    std::string text(attempt % 2 == 0 ? cachegrind_text : callgrind_text);
    text[random() % text.size()] = "0 9\n=:-x\xff"[random() % 9];
    try {
      const Costs costs = parsed_costs(text).costs;
      double sum = 0;
      for (const auto& [name, cost] : costs.functions) {
        sum += cost.instructions;
      }
      BOOST_TEST(sum == costs.instructions());
    } catch (const Error& error) {
      BOOST_TEST(std::string_view(error.what()).starts_with("profile, line "));
    }
  }
}

BOOST_AUTO_TEST_CASE(compiler_suffixes_are_dropped_and_real_names_kept) {
  BOOST_TEST(plain_function_name("hash.constprop.0.isra.0") == "hash");
  BOOST_TEST(plain_function_name("f(int) [clone .part.0] [clone .cold]") == "f(int)");
  BOOST_TEST(plain_function_name("work.cold") == "work");
  BOOST_TEST(plain_function_name("memcpy@@GLIBC_2.14") == "memcpy");
  BOOST_TEST(plain_function_name("Cache.coldStart") == "Cache.coldStart");
  BOOST_TEST(plain_function_name("_List@0150898.add") == "_List@0150898.add");
}

BOOST_AUTO_TEST_CASE(the_difference_of_two_runs_drops_start_up) {
  Costs loop = costs_of({{"start", 500}, {"work", 2000}});
  loop.add(costs_of({{"start", 500}, {"work", 1000}}), -1);
  BOOST_TEST(loop.instructions() == 1000);
  BOOST_TEST(!loop.functions.contains("start"));
}

BOOST_AUTO_TEST_CASE(changes_are_ordered_by_size_and_name_what_came_and_went) {
  const auto changes =
      function_changes(costs_of({{"same", 90000}, {"grew", 100}, {"gone", 500}, {"dust", 1}}),
                       costs_of({{"same", 90000}, {"grew", 900}, {"came", 300}, {"dust", 9}}));
  BOOST_TEST_REQUIRE(changes.size() == 3U);
  BOOST_TEST(changes[0].function == "grew");
  BOOST_TEST(instructions_moved(changes[0]) == 800);
  BOOST_TEST(changes[1].file == "/src/gone.c");
  BOOST_TEST(!changes[1].new_instructions);
  BOOST_TEST(changes[2].function == "came");
  BOOST_TEST(!changes[2].old_instructions);
}

BOOST_AUTO_TEST_CASE(a_function_is_placed_in_the_project_rather_than_in_an_inlined_header) {
  const auto changes = function_changes({}, parsed_costs(cachegrind_text).costs);
  BOOST_TEST(changes.at(0).file == "/src/parse.cpp");
  BOOST_TEST(changes.at(0).line == 12);
}

BOOST_AUTO_TEST_CASE(only_the_last_timed_loop_counts) {
  BOOST_TEST(loop_instructions("SFSF", 1) == 1000);
  BOOST_TEST(loop_instructions("SFSF", 1, 1) == 10);
  BOOST_TEST(loop_instructions("SSFFSFSF", 2) == 11100000);
  BOOST_TEST(!last_timed_loop(loop_dumps(""), 1));
  BOOST_TEST(!last_timed_loop(loop_dumps("SFS"), 1));
  BOOST_TEST(!last_timed_loop(loop_dumps("SF"), 2));
}

BOOST_AUTO_TEST_CASE(dumps_are_read_in_the_order_written) {
  const TemporaryDirectory folder;
  for (const std::string name : {"7", "7.10", "7.9", "7.1"}) {
    write_atomically(folder.path() / name, "cmd:" + name + "\nevents: Ir\nsummary: 0\n");
  }
  write_atomically(folder.path() / "6", "");
  std::string order;
  for (const CostFile& file : read_cost_files(folder.path())) {
    order += file.command + " ";
  }
  BOOST_TEST(order == "7.1 7.9 7.10 7 ");
}

BOOST_AUTO_TEST_SUITE_END()
