#include "profile/charging.hpp"

#include <boost/test/unit_test.hpp>
#include <sstream>

using namespace tandem;

BOOST_AUTO_TEST_SUITE(charging)

BOOST_AUTO_TEST_CASE(library_work_is_shared_among_the_projects_callers) {
  std::istringstream file(R"(events: Ir
ob=/build/app
fn=search()
1 10
cfn=void std::vector<int>::grow<int>(int&&)
calls=1 1
1 320
fn=add()
1 5
cob=/usr/lib/libc.so.6
cfn=malloc
calls=1 1
1 100
fn=void std::vector<int>::grow<int>(int&&)
1 20
cob=/usr/lib/libc.so.6
cfn=malloc
calls=3 1
1 300
ob=/usr/lib/libc.so.6
fn=malloc
1 40
cfn=_int_malloc
calls=4 1
1 360
fn=_int_malloc
1 360
fn=_dl_start
1 7
totals: 442
)");
  const Costs costs = charge_to_callers(parse_cost_file(file, "a profile").costs);
  BOOST_TEST(costs.functions.size() == 3U);
  BOOST_TEST(costs.functions.at("search()").instructions == 330);
  BOOST_TEST(costs.functions.at("add()").instructions == 105);
  BOOST_TEST(costs.functions.at("_dl_start").instructions == 7);
}

BOOST_AUTO_TEST_CASE(a_function_that_only_returns_a_standard_type_is_the_projects) {
  BOOST_TEST(!is_standard_function("std::vector<int, std::allocator<int> > make<int>(std::string)"));
  BOOST_TEST(!is_standard_function("(anonymous namespace)::name[abi:cxx11](std::string)"));
  BOOST_TEST(is_standard_function("bool std::operator< <char>(std::string const&, char const*)"));
}

BOOST_AUTO_TEST_SUITE_END()
