#pragma once

#include <stdexcept>

namespace tandem {

enum class ExitStatus { passed = 0, regressed = 1, usage = 2, failed = 3, skipped = 77 };

/// Work cannot go on. The message is lower case and names the cause, then the next step. Exit status 3.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The command line or a declaration is wrong. Exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The way to a device failed, not the benchmark on it. Never a sample, and never blamed on one side.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// SIGINT, SIGTERM or SIGHUP arrived. Not an Error, so that handlers which carry on do not swallow it.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace tandem
