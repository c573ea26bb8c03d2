#include "text/numbers.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <random>

using namespace tandem;

BOOST_AUTO_TEST_SUITE(number_parsing)

BOOST_AUTO_TEST_CASE(every_locale_spells_the_same_number) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    const auto millions = 1 + random() % 999;
    const auto thousands = random() % 1000;
    const auto ones = random() % 1000;
    const auto fraction = random() % 10000;
    const double plain = std::stod(fmt::format("-{}{:03}{:03}.{}", millions, thousands, ones, fraction));
    for (const auto& [group, mark] :
         {std::pair("", ","), {",", "."}, {".", ","}, {" ", ","}, {"'", "."}, {"\u202F", ","}}) {
      const auto text =
          fmt::format(" -{0}{4}{1:03}{4}{2:03}{5}{3} ", millions, thousands, ones, fraction, group, mark);
      BOOST_TEST((parse_number(text, Comma::unknown) == plain), text);
    }
  }
}

BOOST_AUTO_TEST_CASE(only_one_spelling_is_in_doubt) {
  BOOST_TEST(!parse_number("1,234", Comma::unknown));
  BOOST_TEST((parse_number("1,234", Comma::decimal) == 1.234));
  BOOST_TEST((parse_number("1,234", Comma::thousands) == 1234));
  for (const auto& [text, value] : {std::pair("0,125", 0.125),
                                    {"1234,567", 1234.567},
                                    {"1,234,567", 1234567},
                                    {"12,5", 12.5},
                                    {"1.234", 1.234},
                                    {"+2,5e-3", 0.0025}}) {
    BOOST_TEST((parse_number(text, Comma::unknown) == value), text);
  }
}

BOOST_AUTO_TEST_CASE(anything_else_is_not_a_number) {
  for (const char* text :
       {"", "-", ",", "N/A", "nan", "inf", "1e999", "1.2.3", "1,2,3", "1 2", "12 ms", "0x10", "+-1"}) {
    BOOST_TEST(!parse_number(text), text);
  }
  for (const char* text : {"", "-1", "1.0", "99999999999999999999"}) {
    BOOST_TEST(!parse_count(text), text);
  }
}

BOOST_AUTO_TEST_SUITE_END()
