#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

/// One page that needs no other file and no network.
void write_html(std::ostream& out, const Results& results);

}  // namespace tandem
