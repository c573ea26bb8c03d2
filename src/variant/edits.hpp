#pragma once

#include "model/change.hpp"
#include "variant/build.hpp"

namespace tandem {

/// The edits in a patch that shows each file whole. Those of comments and blank lines alone are left out.
std::vector<Edit> parse_edits(std::string_view patch);

/// The edits to C and C++ sources that lead from the first build to the second. None unless the first is a
/// commit, and the second is one or the working tree.
std::vector<Edit> edits_between(const Build& first, const Build& second);

}  // namespace tandem
