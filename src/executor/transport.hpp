#pragma once

#include <string>
#include <string_view>

#include "executor/url.hpp"
#include "model/command.hpp"
#include "model/error.hpp"

namespace tandem {

// All that differs between ssh, adb and Slurm: each is a command that gives a shell on the device.

/// A command whose standard input and output are those of `sh` on the device. TANDEM_SSH, TANDEM_ADB and
/// TANDEM_SRUN replace its first word. `purpose` names a Slurm job.
Command transport_command(const DeviceUrl& url, std::string_view purpose);

/// A shell word for Tandem's folder on the device.
std::string device_root_word(const DeviceUrl& url);

/// The connection could not be made, or broke.
class ConnectionError : public DeviceError {
 public:
  ConnectionError(const std::string& message, bool may_pass) : DeviceError(message), transient(may_pass) {}

  bool transient;  ///< Another attempt could succeed, and would reach the same machine.
};

/// Explains why the command gave no shell, from what it printed.
ConnectionError connecting_failed(const DeviceUrl& url, std::string_view printed);

/// Explains why a working connection ended.
ConnectionError connection_lost(const DeviceUrl& url, std::string_view printed);

/// The last lines that a tool printed, on one line and in brackets, after a space. Empty if there are none.
std::string as_aside(std::string_view printed);

}  // namespace tandem
