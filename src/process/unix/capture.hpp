#pragma once

#include <chrono>
#include <string>

#include "process/transcript.hpp"

namespace tandem {

/// Collects one output stream of a child through a pipe.
class Capture {
 public:
  using Clock = std::chrono::steady_clock;

  /// An empty `log` keeps only the tail. Throws Error.
  Capture(const fs::path& log, bool append);

  /// Hands over the end that the child writes to.
  Descriptor take_write_end() { return std::move(write_end_); }

  /// The descriptor to poll, or -1 once it is closed or while it rests. Resting between small reads keeps
  /// the reader from waking, and disturbing the benchmark, at every line; the pipe holds what arrives.
  int poll_descriptor(Clock::time_point now) const { return now < rest_until_ ? -1 : read_end_.get(); }
  Clock::time_point rest_until() const { return rest_until_; }

  /// Moves what has arrived to the log and the end of `tail`. Throws Error if the log cannot be written.
  void drain(std::string& tail);

  bool flooded() const { return transcript_.flooded(); }

 private:
  Transcript transcript_;
  Descriptor read_end_;
  Descriptor write_end_;
  Clock::time_point rest_until_;
};

}  // namespace tandem
