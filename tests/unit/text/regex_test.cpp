#include "text/regex.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "model/error.hpp"
#include "text/score_pattern.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(patterns)

BOOST_AUTO_TEST_CASE(escaped_text_matches_only_itself) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text(1 + random() % 8, ' ');
    for (char& c : text) {
      c = static_cast<char>(' ' + random() % 95);
    }
    const Regex exact("^" + escape_regex(text) + "$");
    BOOST_TEST(exact.search(text), text);
    text[random() % text.size()] = '\t';
    BOOST_TEST(!exact.search(text), text);
  }
}

BOOST_AUTO_TEST_CASE(later_matches_still_see_the_start_of_the_line) {
  BOOST_TEST(Regex(R"((\d))").all_captures("1 2 3").size() == 3U);
  BOOST_TEST(Regex(R"(^(\d))").all_captures("123").size() == 1U);
  BOOST_TEST(Regex("(x*)").all_captures("").size() == 1U);
}

BOOST_AUTO_TEST_CASE(bad_and_explosive_patterns_are_errors) {
  BOOST_CHECK_THROW(Regex("(a"), UsageError);
  BOOST_CHECK_THROW(Regex("(a+)+$").search(std::string(60, 'a') + "b"), Error);
}

BOOST_AUTO_TEST_CASE(a_score_has_a_name_a_unit_and_a_direction) {
  BOOST_TEST(to_string(parse_score_pattern("a=x=(1):2")) == "a::lower=x=(1):2");
  BOOST_TEST(to_string(parse_score_pattern("a:ops/s=(1)")) == "a:ops/s:higher=(1)");
  BOOST_TEST(to_string(parse_score_pattern("a:ns/op=(1)")) == "a:ns/op:lower=(1)");
  BOOST_TEST(to_string(parse_score_pattern("a::higher=(1)")) == "a::higher=(1)");
  for (const char* text : {"(1)", "=(1)", "a=1", "a=(1", "a:ms:up=(1)", "a:higher=(1)", "a:b:lower:c=(1)"}) {
    BOOST_CHECK_THROW(parse_score_pattern(text), UsageError);
  }
}

BOOST_AUTO_TEST_SUITE_END()
