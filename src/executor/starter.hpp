#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executor/session.hpp"

namespace tandem {

inline constexpr std::size_t device_tail_bytes = 4096;

/// A launch, with the work before and after it that can share its round trip.
struct RunRequest {
  const Launch& launch;
  std::vector<fs::path> remove_first;
  std::vector<fs::path> send_after;  ///< Each comes back as a section "file <its index>".
};

/// Starts programs on a device and times them there.
class Starter {
 public:
  virtual ~Starter() = default;

  /// The script for Connection::watch. The reply has the sections "out", "err" and "ended <how> <code>".
  virtual std::string script(const RunRequest& request) const = 0;

  virtual Usage usage(const Reply& reply) const = 0;

  /// The step of the clock, where it is coarse enough to matter.
  virtual std::optional<Seconds> coarse_tick() const { return std::nullopt; }

  virtual std::vector<std::string> notes() const { return {}; }
};

/// Uses assets/helper.c, which it builds and sends unless the device has it. It tries `compiler`, this
/// machine's compilers for the device's architecture, then the device's own; TANDEM_DEVICE_CC replaces them
/// all. Null if none makes a helper that runs, or if that variable is "none".
std::unique_ptr<Starter> make_helper_starter(DeviceSession& session,
                                             const std::vector<std::string>& compiler);

/// Needs only the shell, and gives only the wall time.
std::unique_ptr<Starter> make_shell_starter(DeviceSession& session);

}  // namespace tandem
