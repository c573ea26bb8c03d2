#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

// These two mark the changed lines behind each regression that fails the run. Lines that are behind several
// are marked once.

/// Workflow commands for the log of a GitHub Actions job. A regression without such lines gets one too.
void write_github_annotations(std::ostream& out, const Results& results);

/// A code-quality report for GitLab.
void write_code_quality(std::ostream& out, const Results& results);

}  // namespace tandem
