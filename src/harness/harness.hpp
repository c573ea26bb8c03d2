#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.hpp"
#include "model/observation.hpp"

namespace tandem {

/// What to ask of one launch.
struct Request {
  std::vector<std::string> selectors;      ///< Empty runs everything.
  std::optional<Seconds> sample_time;      ///< Unset leaves the harness's default.
  std::optional<std::int64_t> iterations;  ///< Only where `Traits::fixed_iterations`; beats `sample_time`.
  /// Where `Traits::hurries`, how long the agent makes each of the samples that add up to `sample_time`.
  Seconds hurried_sample{0.0016};
  int repetitions = 1;         ///< Of that length each, where `Traits::repeats`.
  bool print_results = false;  ///< To stdout, writing no file, where `Traits::prints_on_request`.
  fs::path result_file;        ///< Where to write, if `Traits::writes_result_file`.
};

/// A file of harness output, and what to call it in messages.
struct Source {
  fs::path path;
  std::string label;
};

/// How a harness times its cases, which decides whether the sides can run in lockstep.
enum class Clocking {
  unknown,
  wall_clock,  ///< It reads the steady clock, and writes out results after each case.
  cpu_clock,   ///< It also reads the CPU clock, just before and after each run of a case's loop.
};

struct Traits {
  bool measures_process = false;    ///< It prints no results: the process itself is the one case.
  bool writes_result_file = false;  ///< Otherwise results are read from stdout and stderr, merged.
  bool selects = false;             ///< It obeys `Request::selectors`.
  bool short_samples = false;       ///< It obeys `Request::sample_time`, down to a millisecond.
  bool fixed_iterations = false;    ///< It obeys `Request::iterations`. May depend on `Harness::learn`.
  bool repeats = false;             ///< It obeys `Request::repetitions`.
  bool prints_on_request = false;   ///< It obeys `Request::print_results`.
  bool selects_by_name = false;     ///< The filter sees the very names that it reports.
  bool fixed_work = false;  ///< Every run does the same work, so the counts of whole runs can be compared.
  bool fixed_time = false;  ///< It runs for a set time, so faster code does more work.
  bool marks_timed_loop = false;  ///< Its loops call the functions that `profile/valgrind.cpp` watches for.
  std::string_view printed_time_unit = "ns";  ///< What score sheets turn its times back into.
  Seconds timeout{60};                        ///< The default limit on one run.
  Seconds budget{60};                         ///< The least default budget.
  Seconds startup{};  ///< What a launch costs before its first case, beyond what a listing costs.
  Clocking clocking = Clocking::unknown;
  /// With its clock hurried by the agent, it has no `startup` and obeys `Request::sample_time`.
  bool hurries = false;
  /// Set if it cannot be asked for shorter samples than these, and takes them if its clock runs faster.
  std::optional<Seconds> fixed_sample;
  /// Completes the result file of a run that was stopped between two cases. Empty if nothing can.
  std::string_view closing;
};

/// Knows one benchmark framework's flags and formats, and never where or how often it runs.
/// An instance serves one side, because the sides may be built with different versions of the framework.
class Harness {
 public:
  virtual ~Harness() = default;

  virtual Traits traits() const = 0;

  /// A command, such as --help, whose output tells the framework's version. It may exit with any status.
  virtual std::optional<Command> version_command(const Command& /*program*/) const { return std::nullopt; }
  virtual void learn(const Source& /*version_output*/) {}

  /// A command that lists selectors, with its stdout going to `parse_list`. A harness that lists applies the
  /// filter there; for the others the caller filters the cases that `parse` returns.
  virtual std::optional<Command> list_command(const Command& /*program*/) const { return std::nullopt; }
  virtual std::vector<std::string> parse_list(const Source& /*listing*/) { return {}; }
  virtual bool listing_succeeded(const Output& output) const { return output.succeeded(); }

  /// The listed selectors, whatever the filter, that the harness may need beside this one if it skips.
  virtual std::vector<std::string> companions(const std::string& /*selector*/) const { return {}; }

  /// How long the user's own command asks a sample to be, if it says.
  virtual std::optional<Seconds> own_sample_time(const Command& /*program*/) const { return std::nullopt; }

  /// The user's command with this harness's flags and environment added.
  virtual Command command(const Command& program, const Request& /*request*/) const { return program; }

  /// Throws Error, naming the label and the place, for truncated output or another harness's.
  virtual Observation parse(const Source& source) const = 0;

  /// If this line of output is written only once a case has run: that case's name, or "" if each measured
  /// case has one such line and they come in order.
  virtual std::optional<std::string_view> result_in(std::string_view /*line*/) const { return std::nullopt; }
};

/// Throws UsageError for an unknown name, listing the known ones, and for a bad pattern.
std::unique_ptr<Harness> make_harness(const HarnessSettings& settings);

/// Those that do not depend on the framework's version. Throws as make_harness does.
Traits traits_of(const HarnessSettings& settings);

std::vector<std::string> harness_names();

/// Whether the harness is the one that reads a log with the user's own patterns.
bool takes_patterns(const HarnessSettings& settings);

/// For settings that name no harness: that one if there are scores, and otherwise the whole command.
std::string implied_harness(const HarnessSettings& settings);

}  // namespace tandem
