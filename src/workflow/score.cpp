#include "workflow/score.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "project/vm_options.hpp"
#include "workflow/score_sheet.hpp"

namespace tandem {
namespace {

class ScoreRun {
 public:
  ScoreRun(Workshop& workshop, const Plan& plan, const ScoreRequest& request, ScoreListener& listener)
      : workshop_(workshop),
        plan_(plan),
        request_(request),
        listener_(listener),
        selected_(select_benchmarks(plan, request.selection)) {}

  ScoreTotals run() {
    check();
    for (const auto* benchmark : selected_) {
      score_or_report(*benchmark);
      save(false);
      if (interrupted_) {
        break;
      }
    }
    listener_.conclude(totals_);
    save(true);
    return totals_;
  }

 private:
  /// Refuses now what would otherwise show after hours.
  void check() const {
    request_.choice.check(plan_);
    for (const auto& path : {request_.json_file, request_.csv_file}) {
      if (path) {
        require_writable(*path);
      }
    }
    if (selected_.empty()) {
      throw Error(
          plan_.benchmarks.empty()
              ? "the project declares no benchmark; add one with tandem_add_benchmark or tandem_add_suite"
              : "every benchmark is opt-in, so nothing ran; name one, or add --opt-in");
    }
    const auto has_vm = [](const Benchmark* one) { return !one->program.launcher.empty() || one->member; };
    if (!request_.launcher_args.empty() && std::ranges::none_of(selected_, has_vm) &&
        request_.choice.recipe(plan_, "current").launcher.empty()) {
      throw UsageError(
          "no selected benchmark has a launcher to take --launcher-args; add --launcher, or use "
          "--harness-args");
    }
  }

  void score_or_report(const Benchmark& benchmark) {
    if (const auto why = benchmark.why_unrunnable()) {
      report(benchmark, "", {.status = CaseStatus::skipped, .why = {*why}});
      return;
    }
    try {
      score(benchmark);
    } catch (const Interrupted&) {
      interrupted_ = true;
    } catch (const Error& error) {
      totals_.misdeclared |= dynamic_cast<const UsageError*>(&error) != nullptr;
      report(benchmark, "", {.status = CaseStatus::failed, .why = {error.what()}});
    }
  }

  void score(const Benchmark& benchmark) {
    BuiltJob built = build_lone_job(workshop_, plan_, benchmark, request_.choice);
    Job& job = built.job;
    adjust(benchmark, job.sides.front());
    const auto alone = workshop_.lock_machine(job, FileLock::Mode::exclusive);
    const Scoring scoring = score_job(workshop_, job, request_.repeat);
    interrupted_ = scoring.interrupted;
    for (const auto& scored : scoring.cases) {
      report(benchmark, is_whole_benchmark(benchmark, job, scored.name) ? "" : "  " + scored.name, scored);
      if (scored.status == CaseStatus::measured) {
        sheet_.add(benchmark, job, scored);
      }
    }
    for (const auto& note : scoring.notes) {
      listener_.note(note);
    }
  }

  void report(const Benchmark& benchmark, const std::string& suffix, const ScoredCase& scored) {
    totals_.scored += scored.status == CaseStatus::measured ? 1 : 0;
    totals_.skipped += scored.status == CaseStatus::skipped ? 1 : 0;
    totals_.failed += scored.status == CaseStatus::failed ? 1 : 0;
    listener_.finished(benchmark, benchmark.id() + suffix, scored);
  }

  void adjust(const Benchmark& benchmark, Side& side) {
    if (!side.info.commit.empty()) {
      listener_.note(fmt::format("{} is at {:.12}{}{}", side.info.name, side.info.commit,
                                 side.info.reason.empty() ? "" : ": ", side.info.reason));
    }
    if (runs_on_vm(benchmark, side)) {
      add_vm_options(benchmark, request_.launcher_args, side);
    } else if (!request_.launcher_args.empty()) {
      listener_.note(fmt::format("{} has no launcher, so it runs without --launcher-args", benchmark.id()));
    }
    add_harness_args(benchmark, request_.harness_args, side);
    listener_.starting(side.info.command);
  }

  /// Files are rewritten after each benchmark, so that a killed run loses only the last. A pipe cannot be.
  void save(bool last) const {
    for (const auto& [path, write] : {std::pair(request_.json_file, &ScoreSheet::write_json),
                                      std::pair(request_.csv_file, &ScoreSheet::write_csv)}) {
      if (path && (last || !fs::exists(*path) || fs::is_regular_file(fs::symlink_status(*path)))) {
        write_atomically(*path, std::bind_front(write, &sheet_));
      }
    }
  }

  Workshop& workshop_;
  const Plan& plan_;
  const ScoreRequest& request_;
  ScoreListener& listener_;
  std::vector<const Benchmark*> selected_;
  ScoreSheet sheet_;
  ScoreTotals totals_;
  bool interrupted_ = false;
};

}  // namespace

ExitStatus ScoreTotals::status() const {
  if (failed > 0) {
    return misdeclared ? ExitStatus::usage : ExitStatus::failed;
  }
  return scored > 0 ? ExitStatus::passed : ExitStatus::skipped;
}

ScoreTotals run_scoring(Workshop& workshop, const Plan& plan, const ScoreRequest& request,
                        ScoreListener& listener) {
  return ScoreRun(workshop, plan, request, listener).run();
}

}  // namespace tandem
