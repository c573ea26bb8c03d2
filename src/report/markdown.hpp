#pragma once

#include <cstddef>
#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for a few lines of the user's
/// own.
inline constexpr std::size_t max_markdown_bytes = 64000;

/// GitHub-flavoured Markdown for a pull request or a job summary: failures and regressions first, the rest
/// folded. What does not fit is counted, least important rows first.
void write_markdown(std::ostream& out, const Results& results);

}  // namespace tandem
