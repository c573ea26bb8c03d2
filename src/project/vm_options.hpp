#pragma once

#include <string>
#include <vector>

#include "project/plan.hpp"

namespace tandem {

// A VM's options come in layers: a suite's, then the launcher's own, then those of one run. A later layer
// wins. A Java VM refuses two collectors, or an initial heap above the maximum, so there the earlier option
// is left out.

/// Gives the VM of a suite's member the suite's options, whichever VM the side has. Others are left as they
/// are.
void add_suite_vm_options(const Benchmark& benchmark, Side& side);

/// Whether the side has a launcher, or is a suite's member whose program is the VM.
bool runs_on_vm(const Benchmark& benchmark, const Side& side);

/// Adds the last layer. Without a launcher the program is taken for the VM. Call it before add_harness_args.
void add_vm_options(const Benchmark& benchmark, const std::vector<std::string>& options, Side& side);

/// Appends to the command. An option with a value replaces a suite's, because kits such as DaCapo obey the
/// first of two.
void add_harness_args(const Benchmark& benchmark, const std::vector<std::string>& words, Side& side);

}  // namespace tandem
