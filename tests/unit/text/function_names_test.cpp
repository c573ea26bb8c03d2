#include "text/function_names.hpp"

#include <boost/test/unit_test.hpp>

BOOST_AUTO_TEST_SUITE(function_names)

BOOST_AUTO_TEST_CASE(the_name_is_cut_from_any_signature) {
  const std::pair<const char*, const char*> cases[] = {
      {"main", "main"},
      {"struct B * make ()", "make"},
      {"int {anonymous}::f (int (*<T1>) (int) callback)", "{anonymous}::f"},
      {"void std::vector<int, A<int> >::clear (struct vector * const this)",
       "std::vector<int, A<int> >::clear"},
      {"bool n::C::operator< (const struct C * const this, int x)", "n::C::operator<"},
      {"void * operator new (size_t n)", "operator new"},
      {"int main()::<lambda(int)>::operator() (int x)", "main()::<lambda(int)>::operator()"},
      {"(anonymous namespace)::f(int) const", "(anonymous namespace)::f"},
      {"int cooperator (int x)", "cooperator"}};
  for (const auto& [signature, name] : cases) {
    BOOST_CHECK_EQUAL(tandem::name_in_signature(signature), name);
  }
}

BOOST_AUTO_TEST_CASE(only_mangled_symbols_are_demangled) {
  BOOST_CHECK_EQUAL(tandem::name_of_symbol("_Z5twiceIiET_S0_"), "twice<int>");
  BOOST_CHECK_EQUAL(tandem::name_of_symbol("f"), "f");  // Also the mangled name of the type float.
}

BOOST_AUTO_TEST_SUITE_END()
