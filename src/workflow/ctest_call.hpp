#pragma once

#include "model/command.hpp"

namespace tandem {

/// What the user asked of the ctest that started this driver, which tells its tests none of it.
struct CtestCall {
  bool selects_tests = false;   ///< By label or by name, so the tests that run were asked for.
  bool shows_failures = false;  ///< It prints the output of a test that fails.
  bool shows_all = false;
};

/// Reads its command line, which scripts/Requests.cmake passes on, the test preset that this names, and the
/// environment.
CtestCall read_ctest_call(const fs::path& source_dir);

}  // namespace tandem
