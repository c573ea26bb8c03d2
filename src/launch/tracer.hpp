#pragma once

#include "agent/trace_protocol.hpp"
#include "model/change.hpp"
#include "process/files.hpp"
#include "process/shared_memory.hpp"

namespace tandem {

/// Sees which of some functions one launch enters, in all its threads and processes. It sets a breakpoint on
/// each in memory, which costs microseconds for each case that enters it.
class Tracer {
 public:
  /// The functions of a file must be together and by address, and its path absolute. Throws Error.
  explicit Tracer(std::span<const ChangedFunction> functions);

  /// `report` is the file to which the launch writes its results, and is there for as long as the tracer is.
  /// With `takes_output` the launch's stdout and stderr go there. Without a report, all hits count as before
  /// it. A guarded launch must have the agent, through which it writes the report.
  void attach(Launch& launch, const fs::path& report = {}, bool takes_output = false);

  /// A trap is the index of a function.
  std::span<const trace::Hit> hits() const;

  /// Whether every function was watched in each file that was loaded.
  bool is_complete() const { return !log().is_incomplete; }

  /// Whether the program made code while it ran, as a JIT compiler does.
  bool saw_made_code() const { return log().makes_code; }

  bool slows_calls() const { return log().slows_calls; }

  /// Whether the launch died of a breakpoint's signal, as when one of its threads blocks that.
  static bool has_killed(const Output& output) {
    return output.ending == Ending::signalled && output.code == trace::breakpoint_signal;
  }

  /// Those of the functions' files that a process loaded with the tracer.
  std::vector<fs::path> loaded_files() const;

 private:
  trace::Log& log() const { return *reinterpret_cast<trace::Log*>(log_.bytes().data()); }

  SharedMemory image_;
  SharedMemory log_;
  TemporaryDirectory folder_;  ///< Of the report, to which its path is only a link.
};

}  // namespace tandem
