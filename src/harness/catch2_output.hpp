#pragma once

#include "harness/harness.hpp"

namespace tandem {

/// Reads the XML reporter of Catch2 2 or 3. A case is "<test case>/<section>.../<benchmark>", and its
/// selector is the test case.
Observation read_catch2(const Source& source);

}  // namespace tandem
