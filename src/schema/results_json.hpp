#pragma once

#include <iosfwd>

#include "model/results.hpp"

namespace tandem {

/// docs/results.schema.json describes this version. Adding a field does not change it.
inline constexpr int results_version = 1;
inline constexpr std::string_view results_format = "tandem-results";

/// Writes the results, one comparison on each line.
void write_results_json(std::ostream& out, const Results& results);

/// Reads what write_results_json wrote, ignoring fields that it does not know. Throws Error, naming the
/// file and the field, for anything else, which includes a file of a newer version.
Results read_results(const fs::path& path);

}  // namespace tandem
