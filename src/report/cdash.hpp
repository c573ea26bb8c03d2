#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

/// Prints the tags that CTest lifts out of a test's output under `ctest -T Test`: the old value, the new
/// value and the change of each gate and exact metric, and the outcome as the test's details.
void write_cdash_measurements(std::ostream& out, const Results& results);

/// Prints the tag that attaches a file to the test. The file must still exist when all tests have ended.
void write_cdash_attachment(std::ostream& out, const fs::path& file);

}  // namespace tandem
