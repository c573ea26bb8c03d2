#include <boost/test/unit_test.hpp>

#include "harness/harness.hpp"
#include "process/files.hpp"
#include "text/shell.hpp"

using namespace tandem;

namespace {

struct Printed : Source {
  explicit Printed(std::string_view text) {
    path = folder.path() / "output";
    write_atomically(path, text);
  }
  TemporaryDirectory folder;
};

std::string launched(const Harness& harness, std::string_view program, Request request = {}) {
  request.result_file = "R";
  std::string words;
  for (const auto& word : harness.command({split_words(program)}, request).argv) {
    words += (words.empty() ? "" : " ") + word;
  }
  return words;
}

using Selectors = std::vector<std::string>;

}  // namespace

BOOST_AUTO_TEST_SUITE(harness_commands)

BOOST_AUTO_TEST_CASE(google_benchmark_fixes_iterations_only_where_it_can) {
  const auto harness = make_harness({"google-benchmark"});
  const Request request{.sample_time = Seconds(0.002), .iterations = 7};
  const std::string output = " --benchmark_out=R --benchmark_out_format=json";
  harness->learn(Printed("[--benchmark_min_time=<min_time>]\n"));
  BOOST_TEST(!harness->traits().fixed_iterations);
  BOOST_TEST(launched(*harness, "b", request) == "b --benchmark_min_time=0.002" + output);
  harness->learn(Printed("[--benchmark_min_time=`<integer>x` OR `<float>s` ]\n"));
  BOOST_TEST(harness->traits().fixed_iterations);
  BOOST_TEST(launched(*harness, "b", request) == "b --benchmark_min_time=7x" + output);
}

BOOST_AUTO_TEST_CASE(google_benchmark_lists_each_name_once_without_the_greeting) {
  const auto harness = make_harness({"google-benchmark", "a"});
  harness->learn(Printed("loading\nbenchmark [--benchmark_list_tests={true|false}]\n"));
  BOOST_TEST(harness->parse_list(Printed("loading\na/1\nb\na/1\na 2\n")) == (Selectors{"a/1", "a 2"}));
}

BOOST_AUTO_TEST_CASE(jmh_narrows_the_users_selection_and_keeps_their_settings) {
  const auto harness = make_harness({"jmh", "Maps"});
  BOOST_TEST(harness->parse_list(Printed("WARNING: a.Maps\nBenchmarks: \na.Maps.x\na.Maps.x\na.Sets.y\n")) ==
             Selectors{"a.Maps.x"});
  BOOST_TEST(launched(*harness, "b Maps -f 3 -rf csv -rff=mine", {.selectors = {"a.B$C.x", "a.D.y"}}) ==
             R"(b Maps -f 3 -e ^(?!(a\.B\$C\.x|a\.D\.y)$) -foe true -tu s -rf json -rff R)");
}

BOOST_AUTO_TEST_CASE(catch2_finds_hidden_benchmarks_unless_the_user_chose) {
  const auto harness = make_harness({"catch2"});
  const std::string output = " --benchmark-no-analysis --order decl -r xml -o R";
  BOOST_TEST(launched(*harness, "b -r console --rng-seed 4 -s") ==
             "b --rng-seed 4 -s [!benchmark],~[.]" + output);
  BOOST_TEST(launched(*harness, "b -s [fast] --out=mine") == "b -s [fast] --rng-seed 1" + output);
  BOOST_TEST(launched(*harness, "b [a],[b]", {.selectors = {"x, y", "z"}}) ==
             R"(b * x\, y,z --rng-seed 1)" + output);
  BOOST_TEST(launched(*harness, "b --rng-seed time [a]") == "b [a] --rng-seed 1" + output);
}

BOOST_AUTO_TEST_CASE(jmh_understands_joined_values_and_lists_whatever_the_output_options) {
  const auto harness = make_harness({"jmh"});
  BOOST_TEST(launched(*harness, "b -f1") == "b -f1 -foe true -tu s -rf json -rff R");
  const Command program{split_words("b -o log -v SILENT -olog -vSILENT -opi 4")};
  BOOST_TEST(join_words(harness->list_command(program).value_or(Command()).argv) == "b -opi 4 -l");
}

BOOST_AUTO_TEST_CASE(swift_replaces_the_users_selection_with_part_of_it) {
  const auto harness = make_harness({"swift"});
  harness->learn(Printed("#,Test,[Tags]\n4,A.b,[x, y]\n5,C,[]\n"));
  BOOST_TEST(
      launched(*harness, "b A.b 5 --delim=: --tags=x", {.selectors = {"C"}, .sample_time = Seconds(0.001)}) ==
      "b --tags=x --num-samples=1 --sample-time=0.001000 C");
  BOOST_TEST(launched(*harness, "b --num-iters=2", {.iterations = 9}) == "b --num-samples=1 --num-iters=9");
}

BOOST_AUTO_TEST_SUITE_END()
