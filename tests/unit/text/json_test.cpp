#include "text/json.hpp"

#include <fmt/core.h>

#include <bit>
#include <boost/json/value.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>
#include <sstream>

#include "model/error.hpp"

using namespace tandem;

namespace {

template <typename Action>
std::string json_error(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string json_syntax_error(const std::string& text) {
  return json_error([&] { Json::parse(text, "f"); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(json_reading)

BOOST_AUTO_TEST_CASE(doubles_come_back_exactly) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    const auto number = std::bit_cast<double>(random());
    if (std::isfinite(number)) {
      const auto both = Json::parse(fmt::format("[{0:.16e}, {0}]", number), "f").items();
      BOOST_TEST_REQUIRE((both[0].number() == number && both[1].number() == number), number);
      BOOST_TEST_REQUIRE(Json::parse(fmt::format("{:.16e}", number), "f").number() == number);
    }
  }
}

BOOST_AUTO_TEST_CASE(what_is_written_reads_back) {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 3000; ++trial) {
    const auto number =
        trial % 2 == 0 ? std::bit_cast<double>(random()) : static_cast<double>(random() >> (trial % 64));
    std::ostringstream out;
    write_json(out, {{"n", number}, {"bad \xFF", "\x01\"\xFF"}, {"inf", HUGE_VAL}});
    const auto back = Json::parse(out.str(), "f");
    BOOST_TEST_REQUIRE((std::isfinite(number) ? back.at("n").number() == number : back.at("n").is_null()),
                       number);
    BOOST_TEST_REQUIRE((back.at("bad \uFFFD").string() == "\x01\"\uFFFD" && back.at("inf").is_null()));
  }
}

BOOST_AUTO_TEST_CASE(what_benchmark_libraries_write_is_accepted) {
  const auto json = Json::parse("{\"a\": [NaN, -NaN, -Infinity, inf], \"a\": \"NaN \\\" \x01\xFF\"}", "f");
  const auto numbers = json.at("a").items();
  BOOST_TEST((std::isnan(numbers[0].number()) && std::isnan(numbers[1].number())));
  BOOST_TEST((numbers[2].number() == -HUGE_VAL && numbers[3].number() == HUGE_VAL));
  BOOST_TEST(json.at("a #2").string() == "NaN \"  \uFFFD");
}

BOOST_AUTO_TEST_CASE(syntax_errors_give_line_and_column) {
  BOOST_TEST(json_syntax_error("[1,\n  NaN, oops]") == "f:2:8: invalid JSON (syntax error) at 'oops]'");
  BOOST_TEST(json_syntax_error("[1,\n 2") == "f:2:3: the JSON stops in the middle; the file is truncated");
  BOOST_TEST(json_syntax_error("{} x").starts_with("f:1:4: invalid JSON"));
  BOOST_TEST(json_syntax_error(" ").ends_with("there is nothing"));
  BOOST_TEST(json_syntax_error(std::string(100000, '[')).ends_with("limit of 64 levels"));
}

BOOST_AUTO_TEST_CASE(a_word_never_turns_into_a_number_it_is_part_of) {
  for (const char* text : {"[1NaN]", "[NaN1]", "[infe5]", "[1.NaN]", "[1eNaN]", "[infinite]"}) {
    BOOST_TEST(json_syntax_error(text) != "no error", text);
  }
}

BOOST_AUTO_TEST_CASE(wrong_shapes_give_the_path) {
  const auto row = Json::parse(R"({"rows": [0, {"n": 1.5, "gone": null}]})", "f").at("rows").items()[1];
  BOOST_TEST(json_error([&] { row.at("n").integer(); }) == "f: rows[1].n must be a whole number");
  BOOST_TEST(json_error([&] { row.at("m"); }) == "f: rows[1] has no \"m\"");
  BOOST_TEST(!row.find("gone"));
}

BOOST_AUTO_TEST_SUITE_END()
