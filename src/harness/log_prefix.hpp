#pragma once

#include <string>
#include <string_view>

namespace tandem {

/// What a logger puts before each line, such as a time stamp or CTest's "12: ". It is learnt from the line
/// that opens a table or document, so no list of loggers is needed. Its numbers and padding may vary.
class LogPrefix {
 public:
  LogPrefix() = default;
  explicit LogPrefix(std::string_view example);

  /// The line unchanged if it has no such prefix.
  std::string_view strip(std::string_view line) const;

 private:
  std::string example_;
};

}  // namespace tandem
