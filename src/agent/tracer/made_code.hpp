#pragma once

namespace tandem::trace {

/// How many stretches of this process's memory are executable and come from no file on a disk, as those of a
/// JIT compiler. It may be called in a signal handler.
int count_stretches_of_made_code();

}  // namespace tandem::trace
