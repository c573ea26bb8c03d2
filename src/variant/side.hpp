#pragma once

#include <string>
#include <vector>

#include "model/job.hpp"
#include "variant/build.hpp"

namespace tandem {

/// How much of a variant a declared program needs.
enum class Need { nothing, sources, build };

Need program_needs(const Project& project, const Program& program);

/// The declared program as this variant has it; `absent` if it does not. These are its own: TARGET, the
/// paths in COMMAND, the files and folders of DEPENDS wherever they are mentioned, and perhaps its working
/// directory. Other files that the user names are shared.
Side make_side(const Project& project, const Program& program, const Build& build, bool on_device);

/// Whether both sides of a TARGET are started in the same way, and all that they are made of is known.
bool runs_alike(const Program& program, const Build& first_build, const Side& first,
                const Build& second_build, const Side& second);

/// See Side::programs.
std::vector<fs::path> programs_of(const Build& build, const Side& side);

/// Whether they also run the very same code.
bool runs_identically(const Program& program, const Build& first_build, const Side& first,
                      const Build& second_build, const Side& second);

/// Whether its working directory is in the sources, and not in the build folder.
bool runs_among_sources(const Project& project, const Program& program);

}  // namespace tandem
