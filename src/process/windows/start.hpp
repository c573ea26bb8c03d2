#pragma once

#include <array>

#include "model/command.hpp"
#include "process/windows/native.hpp"

namespace tandem {

/// A program that has not yet run an instruction, or the errno of why there is none.
struct Started {
  int error = 0;
  Handle process;
  Handle thread;  ///< It is suspended.
};

/// The handles become its standard input, output and error, and must be inheritable. Throws Error for an
/// argument that cannot be passed.
Started start_suspended(const Command& command, const std::array<HANDLE, 3>& streams);

}  // namespace tandem
