#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "binary/code.hpp"
#include "metrics/metric_instruments.hpp"
#include "metrics/pass.hpp"
#include "model/metrics.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Keeps a file out of a run's way, and puts it back unless the run writes a new one: it may be an input
/// that was named by mistake.
class SetAside {
 public:
  explicit SetAside(fs::path file) : file_(std::move(file)), kept_(file_.generic_string() + ".tandem-kept") {
    std::error_code error;
    if (fs::is_regular_file(file_, error)) {
      fs::rename(file_, kept_, error);
      if (error) {
        throw Unmeasurable(
            fmt::format("the earlier {} cannot be moved away ({}); write it in a writable folder",
                        file_.generic_string(), error.message()));
      }
    }
  }
  SetAside(const SetAside&) = delete;
  SetAside& operator=(const SetAside&) = delete;

  ~SetAside() {
    std::error_code ignored;
    if (fs::exists(file_, ignored)) {
      fs::remove(kept_, ignored);
    } else {
      fs::rename(kept_, file_, ignored);
    }
  }

 private:
  fs::path file_;
  fs::path kept_;
};

void measure_file_size(const Surveyed& surveyed, Findings& into) {
  CaseRunner runner(surveyed.stage);
  const auto take = [&](std::size_t side, const CaseId& id) {
    const Launch launch = runner.prepare(side, id, runner.least_work(side));
    const fs::path file = launch.command.directory / surveyed.job.file_size;
    std::optional<SetAside> earlier;
    if (surveyed.job.device.empty()) {
      earlier.emplace(file);
    } else {
      surveyed.stage.executor.remove(file);
    }
    std::optional<std::uintmax_t> size;
    runner.run(side, id, launch, [&] { size = surveyed.stage.executor.file_size(file); });
    if (!size) {
      throw RunFailure(side, {fmt::format("did not write the file {}; correct FILE_SIZE (--file-size)",
                                          file.generic_string()),
                              to_shell(launch.command)});
    }
    return std::vector<Reading>{{"file-size", static_cast<double>(*size)}};
  };
  run_pass(surveyed, into, runner,
           {.metrics = {"file-size"}, .take = take, .per_launch = true, .repeats_within = 0.0});
}

using CodeFiles = std::map<fs::path, std::uint64_t>;

/// The side's artifacts and the compiled files on its command line, such as a runtime and its snapshot.
CodeFiles code_files(const Side& side) {
  std::vector<fs::path> files = side.artifacts;
  const Command& command = side.command;
  for (const std::string& word : command.argv) {
    const bool on_path = &word == command.argv.data() && side.launcher.empty() && !names_a_folder(word);
    files.push_back(on_path ? find_program(word).value_or("") : command.directory / word);
  }
  CodeFiles sizes;
  for (const fs::path& file : files) {
    if (const auto size = code_size(file)) {
      sizes[fs::canonical(file)] = *size;
    }
  }
  return sizes;
}

double size_without(const CodeFiles& files, const CodeFiles& left_out) {
  double total = 0;
  for (const auto& [file, size] : files) {
    total += left_out.contains(file) ? 0 : static_cast<double>(size);
  }
  return total;
}

/// Leaves out the files that both sides use, such as a runtime, unless they are all that one side has.
Round code_sizes(const CodeFiles& before, const CodeFiles& after) {
  const Round own{size_without(before, after), size_without(after, before)};
  return own.old_value > 0 && own.new_value > 0 ? own
                                                : Round{size_without(before, {}), size_without(after, {})};
}

/// The size is the program's, so it is recorded once. The first case that ran on this side carries it to the
/// rows.
void record_code_size(const Surveyed& surveyed, Findings& into, std::size_t side) {
  const auto subject = std::ranges::find_if(surveyed.cases, [&](const Case& candidate) {
    return std::ranges::count(candidate.live_sides(), side) > 0;
  });
  if (subject == surveyed.cases.end()) {
    return;
  }
  const CodeFiles before = code_files(surveyed.job.sides[0]);
  const CodeFiles after = code_files(surveyed.job.sides[side]);
  if (before.empty() || after.empty()) {
    throw Unmeasurable(fmt::format("{} is not a compiled program; name a TARGET, or use file-size",
                                   surveyed.job.sides[before.empty() ? 0 : side].info.name));
  }
  Metric metric = metric_named("code-size");
  metric.exact = true;
  Case program = *subject;
  program.name = surveyed.stage.traits.measures_process ? subject->name : std::string(whole_program);
  Series& series =
      into.cases[subject->name].series.emplace_back(surveyed.gating.start_series(program, metric, side));
  series.quick = {code_sizes(before, after)};
  series.judgement = judge(series.quick, series.rule, Look::only);
}

class SizeInstrument : public Instrument {
 public:
  void run_own_pass(const Surveyed& surveyed) override {
    if (!surveyed.job.file_size.empty()) {
      measure_file_size(surveyed, found_);
    }
    const std::string metric = "code-size";
    const bool gated = gates_on(surveyed.job, metric);
    if (!gated && surveyed.job.sides[0].artifacts.empty()) {
      return;
    }
    try {
      for (std::size_t side = 1; side < surveyed.job.sides.size(); ++side) {
        record_code_size(surveyed, found_, side);
      }
    } catch (const Error& error) {
      if (gated) {
        give_up_on(surveyed, found_, {&metric, 1}, error.what());
      }
    }
  }
};

}  // namespace

std::unique_ptr<Instrument> make_size_instrument() { return std::make_unique<SizeInstrument>(); }

}  // namespace tandem
