#define BOOST_TEST_MODULE tandem
#include <boost/test/unit_test.hpp>
