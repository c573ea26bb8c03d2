#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/command.hpp"

namespace tandem {

/// The garbage collections of one run.
struct GcSummary {
  /// By kind and cause, in the runtime's words: "Scavenge (new space)", "Full (System.gc())".
  std::map<std::string, int> collections;
  double pause_ns = 0;  ///< While the program stood still. Concurrent work is not in it.

  int count() const;
};

/// Throws UsageError unless it is "dart", "jvm" or "auto".
void require_gc_runtime(std::string_view runtime);

/// Makes the command's runtime, which is one of those, log its collections to stderr.
void request_gc_log(Command& command, std::string_view runtime);

/// Reads what Dart's --verbose-gc and the JVM's -Xlog:gc,gc+phases print, amid the program's own output.
/// Absent if nothing shows that a runtime was logging, which is not the same as no collections.
/// Throws Error as LineReader does.
std::optional<GcSummary> read_gc_log(const fs::path& log);

}  // namespace tandem
