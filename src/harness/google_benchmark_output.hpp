#pragma once

#include "harness/harness.hpp"

namespace tandem {

/// Reads Google Benchmark's JSON or, failing that, its console table. An empty file gives no cases: that is
/// what the library leaves when the filter matches nothing.
Observation read_google_benchmark(const Source& source);

}  // namespace tandem
