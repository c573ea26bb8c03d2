#pragma once

#include <string>
#include <string_view>

#include "model/command.hpp"
#include "process/files.hpp"

namespace tandem {

/// A long-lived child, such as ssh, that the driver talks to through its standard input and output.
class Channel {
 public:
  enum class State { open, closed, silent };

  /// Throws Error if the program cannot be started.
  explicit Channel(const Command& command);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { close(Seconds(0)); }

  /// Waits until something moves, for at most `patience`. What was sent is cut from `outgoing`, and what
  /// arrived is appended to `incoming`. Throws Interrupted.
  State exchange(std::string_view& outgoing, std::string& incoming, Seconds patience);

  /// Ends the child's input and gives it `grace` to finish, then sends SIGTERM, and at last SIGKILL.
  void close(Seconds grace) noexcept;

  /// The last few kilobytes of the child's standard error.
  const std::string& errors() const { return errors_; }

 private:
  void read_errors();
  bool wait_for_exit(Seconds limit);

  int child_ = -1;
  Descriptor input_;
  Descriptor output_;
  Descriptor error_;
  std::string errors_;
};

}  // namespace tandem
