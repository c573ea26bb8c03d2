#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

/// One suite for each benchmark and one test case for each comparison, in the dialect that Jenkins xUnit's
/// junit-10.xsd accepts. Results with no comparisons become a single case that says so.
void write_junit(std::ostream& out, const Results& results);

}  // namespace tandem
