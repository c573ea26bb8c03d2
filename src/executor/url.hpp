#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tandem {

/// [user@]host[:port]. An IPv6 address is kept without its brackets.
struct Endpoint {
  std::string user;
  std::string host;
  std::string port;
};

struct DeviceUrl {
  enum class Scheme { ssh, adb, slurm };

  std::string text;  ///< As it was written, for messages.
  Scheme scheme = Scheme::ssh;
  std::optional<Endpoint> ssh;         ///< The device, or the machine that an adb device is attached to.
  std::optional<Endpoint> adb_server;  ///< Unset, adb finds its own.
  std::string name;                    ///< An adb serial or a Slurm partition; empty for the default.
  std::string folder;                  ///< Absolute, or starting with "~/"; empty for the default.
};

/// Reads ssh://[user@]host[:port][/dir], adb://[serial][/dir][?ssh=[user@]host[:port]][&server=host[:port]]
/// and slurm://[partition][/dir], in which %XX stands for a byte. Throws UsageError.
DeviceUrl parse_device_url(std::string_view text);

}  // namespace tandem
