#include "report/progress.hpp"

#include <boost/test/unit_test.hpp>
#include <sstream>

#include "text/strings.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(progress_lines)

BOOST_AUTO_TEST_CASE(verdicts_stand_above_the_count) {
  const Progress progress{
      3, 1, Seconds(2), Seconds(4.2), {{"a", Verdict::improved, -0.342}, {"b", {}, 0.01}, {"c\n\x1b[2J"}}};
  const Lines lines = describe_progress(progress, "parser", 79);
  BOOST_REQUIRE(lines.size() == 4U);
  BOOST_TEST(lines[0] == "improved      -34.2%         a");
  BOOST_TEST(lines[1] == "measuring      +1.0% so far  b");
  BOOST_TEST(lines[2].find_first_of("\n\x1b") == std::string::npos);
  BOOST_TEST(lines[3] == "2 s  1 of 3 decided  about 5 s left  parser");
}

BOOST_AUTO_TEST_CASE(work_without_cases_shows_its_time_once_some_has_passed) {
  BOOST_TEST(describe_progress({}, "building", 79).at(0) == "building");
  BOOST_TEST(describe_progress({.elapsed = Seconds(3)}, "building", 79).at(0) == "3 s  building");
}

BOOST_AUTO_TEST_CASE(a_narrow_line_keeps_the_end_of_a_name) {
  BOOST_TEST(describe_progress({.standings = {{"compare256/c/64"}}}, "", 35).at(0).ends_with(" 6/c/64"));
}

BOOST_AUTO_TEST_CASE(a_narrow_line_ends_in_a_whole_character) {
  const std::string line = describe_progress({}, "gr\u00f6\u00dfer", 3).at(0);
  BOOST_TEST((line.starts_with("gr") && line == valid_utf8(line) && !contains(line, "e")));
}

BOOST_AUTO_TEST_CASE(only_a_new_verdict_is_drawn_at_once_and_the_end_erases_all) {
  std::ostringstream terminal;
  {
    StatusLines lines(terminal, "parser");
    lines.show({.standings = {{"first"}}}, 80);
    lines.show({.decided = 1, .elapsed = Seconds(0.01), .standings = {{"second"}}}, 80);
    lines.show({.elapsed = Seconds(0.02), .standings = {{"third", Verdict::improved}}}, 80);
  }
  const std::string shown = terminal.str();
  BOOST_TEST((contains(shown, "first") && !contains(shown, "second") && contains(shown, "third")));
  BOOST_TEST(shown.ends_with("\r\033[1A\r\033[J"));
}

BOOST_AUTO_TEST_SUITE_END()
