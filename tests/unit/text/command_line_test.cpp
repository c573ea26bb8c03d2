#include <boost/test/unit_test.hpp>
#include <random>

#include "model/error.hpp"
#include "process/run.hpp"
#include "text/choices.hpp"
#include "text/quantities.hpp"
#include "text/shell.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(command_line)

BOOST_AUTO_TEST_CASE(quoted_words_come_back_from_us_and_from_a_real_shell) {
  constexpr std::string_view alphabet = "a '\"\\$`*;&|#~=\n\t\xc3\xa9";
  std::mt19937 random(1);
  std::vector<std::string> words(500);
  std::string printed;
  for (auto& word : words) {
    for (auto length = random() % 7; length > 0; --length) {
      word += alphabet[random() % alphabet.size()];
    }
    printed += "<" + word + ">";
  }
  BOOST_TEST(split_words(join_words(words), false) == words);
  BOOST_TEST(split_words(join_words(words), true) == words);
  if (conventions().shell.front() == "sh") {
    BOOST_TEST(run_tool({{"sh", "-c", "printf '<%s>' " + join_words(words)}}).out == printed);
  }
}

BOOST_AUTO_TEST_CASE(splitting_follows_the_shell_without_expanding) {
  const std::vector<std::string> expected{"a b", "c\"\\d", "", "e f", "$HOME"};
  BOOST_TEST(split_words(R"( 'a b'  "c\"\d" '' e\ f $HOME )", false) == expected);
  BOOST_CHECK_THROW(split_words("a \"b"), UsageError);
}

BOOST_AUTO_TEST_CASE(a_windows_path_keeps_its_backslashes) {
  const std::vector<std::string> expected{R"(C:\a\b.exe)", R"(\\host\a b)", R"(a"b)"};
  BOOST_TEST(split_words(R"(C:\a\b.exe "\\host\a b" a\"b)", true) == expected);
}

BOOST_AUTO_TEST_CASE(a_windows_command_line_doubles_backslashes_only_before_quotes) {
  const std::vector<std::string> words{R"(a\b)", "", R"(dir with\)", R"(a\"b)", "*"};
  BOOST_TEST(windows_command_line(words) == R"(a\b "" "dir with\\" "a\\\"b" "*")");
}

BOOST_AUTO_TEST_CASE(quantities_are_read_as_people_type_them, *boost::unit_test::tolerance(1e-12)) {
  for (const char* text : {"2.5", "2.5%", "2,5 %"}) {
    BOOST_TEST(parse_percent(text, "it") == 0.025);
  }
  for (const char* text : {"", "%", "-1", "nan", "5x", "1,000"}) {
    BOOST_CHECK_THROW(parse_percent(text, "it"), UsageError);
  }
  BOOST_TEST(parse_seconds("2min", "it").count() == 120.0);
  BOOST_CHECK_THROW(parse_seconds("0", "it"), UsageError);
  BOOST_TEST(parse_case_threshold("n=8=10%", "it").pattern == "n=8");
  BOOST_CHECK_THROW(parse_shard("0/2", "it"), UsageError);
}

BOOST_AUTO_TEST_CASE(the_nearest_choice_comes_first) {
  BOOST_TEST(unknown_choice("fruit", "peer", {"apple", "pear"}) ==
             "unknown fruit 'peer'; choose from: pear, apple");
}

BOOST_AUTO_TEST_SUITE_END()
