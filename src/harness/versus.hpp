#pragma once

#include "harness/harness.hpp"

namespace tandem {

/// The harness of a side that is some of a program's cases; see Side::versus. It shows only those cases, each
/// with a star in place of what the side's pattern matched, so that they pair with the other sides' by name.
/// A case that several sides' patterns find belongs to the one that matches most of it.
std::unique_ptr<Harness> make_contestant(const Job& job, const Side& side);

}  // namespace tandem
