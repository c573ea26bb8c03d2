#pragma once

#include <string>
#include <vector>

#include "cli/subcommand.hpp"
#include "model/plan.hpp"

namespace tandem {

inline constexpr const char* selection_operands = "[all | GROUP | [GROUP:]NAME | [GROUP:]PREFIX]...";

/// The options that find the build folder, and --opt-in.
std::vector<Option> selection_options();

/// The benchmarks that the operands name, each once, in the order of the operands and then of declaration.
/// No operand means `all`, which leaves out opt-in benchmarks. A prefix ends before a dot of the name.
/// Throws UsageError for an operand that names nothing, with the nearest choices first.
std::vector<const Declaration*> select_benchmarks(const Plan& plan, const Arguments& arguments);

}  // namespace tandem
