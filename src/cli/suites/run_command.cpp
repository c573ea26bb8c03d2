#include <fmt/core.h>

#include <algorithm>

#include "cli/ctest/project.hpp"
#include "cli/suites/lone_job.hpp"
#include "cli/suites/member.hpp"
#include "cli/suites/score_sheet.hpp"
#include "cli/suites/scoreboard.hpp"
#include "cli/suites/selection.hpp"
#include "cli/suites/vm_options.hpp"
#include "process/signals.hpp"
#include "text/escape.hpp"
#include "text/quantities.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

std::vector<std::string> words_of(const Arguments& arguments, const std::string& option) {
  std::vector<std::string> words;
  for (const auto& line : arguments.values(option)) {
    std::ranges::copy(split_words(line), std::back_inserter(words));
  }
  return words;
}

std::size_t widest_id(const std::vector<const Declaration*>& benchmarks) {
  std::size_t width = 0;
  for (const auto* benchmark : benchmarks) {
    width = std::max(width, benchmark->id().size());
  }
  return width;
}

/// One call of `tandem run`.
class ScoreRun {
 public:
  explicit ScoreRun(const Arguments& arguments)
      : arguments_(arguments),
        repeat_(
            static_cast<int>(parse_whole(arguments.value("--repeat").value_or("1"), "--repeat", 1, 1000000))),
        launcher_args_(words_of(arguments, "--launcher-args")),
        harness_args_(words_of(arguments, "--harness-args")),
        plan_(open_fresh_plan(arguments)),
        selected_(select_benchmarks(plan_, arguments)),
        board_(widest_id(selected_), arguments.has("--quiet")) {}

  ExitStatus run() {
    check();
    for (const auto* benchmark : selected_) {
      score_or_report(*benchmark);
      save(false);
      if (interrupted_) {
        break;
      }
    }
    const ExitStatus status = board_.conclude();
    save(true);
    check_interrupt();
    return misdeclared_ ? ExitStatus::usage : status;
  }

 private:
  /// Refuses now what would otherwise show after hours.
  void check() const {
    check_lone_job_options(plan_, arguments_);
    for (const char* option : {"--result-file", "--result-csv"}) {
      if (const auto path = arguments_.value(option)) {
        require_writable(*path);
      }
    }
    if (selected_.empty()) {
      throw Error(
          plan_.of_kind("benchmark").empty()
              ? "the project declares no benchmark; add one with tandem_add_benchmark or tandem_add_suite"
              : "every benchmark is opt-in, so nothing ran; name one, or add --opt-in");
    }
    const auto has_vm = [&](const Declaration* one) {
      return one->has("LAUNCHER") || find_member(plan_, *one);
    };
    if (!launcher_args_.empty() && !arguments_.has("--launcher") && std::ranges::none_of(selected_, has_vm) &&
        variant_recipe(plan_, arguments_.value("--variant").value_or("current")).launcher.empty()) {
      throw UsageError(
          "no selected benchmark has a launcher to take --launcher-args; add --launcher, or use "
          "--harness-args");
    }
  }

  void score_or_report(const Declaration& benchmark) {
    if (const auto why = reason_to_skip(plan_, benchmark)) {
      board_.show(benchmark.id(), {.status = CaseStatus::skipped, .why = {*why}}, "");
      return;
    }
    try {
      score(benchmark);
    } catch (const Interrupted&) {
      interrupted_ = true;
    } catch (const Error& error) {
      misdeclared_ |= dynamic_cast<const UsageError*>(&error) != nullptr;
      board_.show(benchmark.id(), {.status = CaseStatus::failed, .why = {error.what()}}, rerun(benchmark));
    }
  }

  void score(const Declaration& benchmark) {
    LoneJob lone = prepare_lone_job(plan_, benchmark, arguments_);
    Job& job = lone.job;
    adjust(benchmark, job.sides.front());
    const auto machine = lock_machine(job);
    const Scoring scoring = score_job(job, repeat_);
    interrupted_ = scoring.interrupted;
    for (const auto& scored : scoring.cases) {
      const std::string suffix = is_whole_benchmark(benchmark, job, scored.name) ? "" : "  " + scored.name;
      board_.show(benchmark.id() + suffix, scored, rerun(benchmark));
      if (scored.status == CaseStatus::measured) {
        sheet_.add(plan_, benchmark, job, scored);
      }
    }
    for (const auto& note : scoring.notes) {
      board_.note(note);
    }
  }

  void adjust(const Declaration& benchmark, Side& side) {
    if (!side.info.commit.empty()) {
      board_.note(fmt::format("{} is at {:.12}{}{}", side.info.name, side.info.commit,
                              side.info.reason.empty() ? "" : ": ", side.info.reason));
    }
    if (runs_on_vm(plan_, benchmark, side)) {
      add_vm_options(plan_, benchmark, launcher_args_, side);
    } else if (!launcher_args_.empty()) {
      board_.note(fmt::format("{} has no launcher, so it runs without --launcher-args", benchmark.id()));
    }
    add_harness_args(plan_, benchmark, harness_args_, side);
    if (arguments_.has("--verbose")) {
      fmt::print("running  {}\n", printable(side.info.command));
      std::fflush(stdout);
    }
  }

  std::string rerun(const Declaration& benchmark) const {
    std::vector<std::string> words{"tandem", "run", "-B", plan_.project.build_dir};
    for (const std::string option : {"--config", "--variant", "--device", "--launcher", "--launcher-args",
                                     "--harness-args", "--filter", "--timeout", "--repeat"}) {
      for (const auto& value : arguments_.values(option)) {
        words.insert(words.end(), {option, value});
      }
    }
    if (benchmark.id().starts_with('-')) {
      words.emplace_back("--");
    }
    words.push_back(benchmark.id());
    return join_words(words);
  }

  /// Files are rewritten after each benchmark, so that a killed run loses only the last. A pipe cannot be.
  void save(bool last) const {
    for (const auto& [option, write] : {std::pair("--result-file", &ScoreSheet::write_json),
                                        std::pair("--result-csv", &ScoreSheet::write_csv)}) {
      const auto path = arguments_.value(option);
      if (path && (last || !fs::exists(*path) || fs::is_regular_file(fs::symlink_status(*path)))) {
        write_atomically(*path, std::bind_front(write, &sheet_));
      }
    }
  }

  const Arguments& arguments_;
  int repeat_;
  std::vector<std::string> launcher_args_;
  std::vector<std::string> harness_args_;
  Plan plan_;
  std::vector<const Declaration*> selected_;
  Scoreboard board_;
  ScoreSheet sheet_;
  bool interrupted_ = false;
  bool misdeclared_ = false;
};

const Registration run_registration([] {
  auto options = selection_options();
  std::ranges::copy(lone_job_options(), std::back_inserter(options));
  options.insert(options.end(),
                 {{"--launcher-args", "WORDS", "Options for the launcher, such as a VM's (repeatable)"},
                  {"--harness-args", "WORDS", "Options for the benchmark's own harness (repeatable)"},
                  {"--repeat", "N", "Run each benchmark N times and keep the median (default 1)"},
                  {"--result-file", "FILE", "Write {group: {benchmark: score}} as JSON"},
                  {"--result-csv", "FILE", "Write each 'group;' and its 'name; score;' lines"},
                  {"--quiet", "", "Print only what fails", "-q"},
                  {"--verbose", "", "Also print each command before it runs", "-v"}});
  return Subcommand{"run", selection_operands, "Score a project's declared benchmarks", options,
                    [](const Arguments& arguments) { return ScoreRun(arguments).run(); }};
});

}  // namespace
}  // namespace tandem
