#pragma once

#include <utility>

#include "process/files.hpp"

namespace tandem {

/// Both are closed when a program is started. Those of a pipe are the end to read, and the end to write.
using Ends = std::pair<Descriptor, Descriptor>;

// These throw Error.
Ends make_pipe();
Ends make_socket_pair();

/// Becomes readable at an interrupt, for use in poll(); negative while interrupts are not caught.
int interrupt_descriptor();

}  // namespace tandem
