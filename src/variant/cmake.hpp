#pragma once

#include <string>
#include <vector>

#include "variant/build.hpp"
#include "variant/targets.hpp"

namespace tandem {

/// Runs the CMake that configured the user's build, adding its output to the build's log. `step` completes
/// "cannot ...". Throws BuildError.
void run_cmake(const Project& project, const Build& build, const std::string& step,
               std::vector<std::string> arguments);

/// Builds these targets, by their real names, on all cores. Does nothing for none. Throws BuildError.
void compile_targets(const Project& project, const Build& build, const std::vector<std::string>& targets);

/// For targets that were only seen to be used: one that is missing or does not build is left out.
void compile_if_possible(const Project& project, const Build& build, const std::vector<std::string>& targets);

/// Fills in the build's compilers, build type and settings, and those of the wanted targets that it has.
/// Returns their real names.
std::vector<std::string> describe_build(const Project& project, const Targets& described,
                                        const std::vector<std::string>& wanted, Build& build);

/// For messages: "baseline (1a2b3c4d5e6f)".
std::string variant_label(const Build& build);

}  // namespace tandem
