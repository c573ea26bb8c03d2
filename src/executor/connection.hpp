#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "executor/url.hpp"
#include "process/channel.hpp"

namespace tandem {

/// The most that one reply may hold: a whole log and a result file, or an archive.
inline constexpr std::int64_t max_reply_bytes = 2 * max_log_bytes;

/// What the device printed for one request. assets/session.sh describes the format.
struct Reply {
  struct Section {
    std::string name;
    std::string value;  ///< The rest of the heading.
    std::string body;
  };

  std::string text;  ///< What came before the first section, standard error included.
  std::vector<Section> sections;
  int status = 0;

  /// Null if there is no such section.
  const Section* find(std::string_view name) const;

  // Empty if there is no such section.
  std::string value(std::string_view name) const;
  std::string_view body(std::string_view name) const;

  /// The value as a whole number; absent if there is no such section.
  std::optional<std::int64_t> count(std::string_view name) const;
};

/// One shell on a device, which lives as long as this object. Every call throws ConnectionError if the device
/// cannot be reached, and Interrupted; after either, the connection is closed and the device has been told to
/// end its programs.
class Connection {
 public:
  /// Returns once the shell answers. For Slurm that includes the wait in the queue.
  Connection(DeviceUrl url, std::string_view purpose);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { close(); }

  bool is_open() const { return open_; }
  const DeviceUrl& url() const { return url_; }

  /// Runs shell commands, which may use the functions of assets/session.sh. The device may be silent for
  /// minutes, as when it copies a large file.
  Reply ask(std::string_view script);

  /// As `ask`, for a script that sends signs of life, so that a dead link is noticed sooner. If it succeeds,
  /// it prints the section "status 0" itself: a reply in two writes can wait 40 ms for TCP's acknowledgement.
  Reply watch(std::string_view script);

  /// As `ask`, but a script that fails is a DeviceError which says that it could not `action`.
  Reply require(std::string_view script, std::string_view action);

  /// Writes `size` bytes to a new file in Tandem's store, all or nothing. The status says whether it worked.
  Reply upload(std::istream& content, std::uintmax_t size, const std::string& key);

 private:
  void greet();
  Reply converse(std::string_view outgoing, std::string_view last_section, Seconds patience);
  void transfer(std::string_view& outgoing, Seconds patience);
  void close() noexcept;

  DeviceUrl url_;
  Seconds patience_;
  std::string token_;
  Channel channel_;
  std::string received_;
  bool open_ = true;
};

/// Whether a program's complaint is about a full disk or quota.
bool mentions_full_disk(std::string_view printed);

/// Throws the DeviceError for a request that could not `action`, telling a full disk from other causes.
[[noreturn]] void throw_device_fault(const DeviceUrl& url, std::string_view action, std::string_view printed);

/// Sixteen random hexadecimal digits.
std::string random_name();

}  // namespace tandem
