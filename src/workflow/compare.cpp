#include "workflow/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/harness.hpp"
#include "project/command_lines.hpp"
#include "project/selection.hpp"
#include "project/variants.hpp"
#include "schema/results_merge.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "variant/baseline.hpp"
#include "workflow/gate.hpp"

namespace tandem {
namespace {

void check_versus(const std::vector<std::string>& patterns) {
  if (patterns.size() < 2 || std::set(patterns.begin(), patterns.end()).size() < patterns.size()) {
    throw UsageError(
        "--versus needs a pattern of its own for each side, as in: --versus BM_Std --versus BM_Ours");
  }
  for (const std::string& pattern : patterns) {
    if (Regex(pattern, "--versus").search("")) {
      throw UsageError(fmt::format(
          "--versus '{}' matches anything; give the part of the names that sets one side apart", pattern));
    }
  }
}

/// The job has the same program as each side.
void set_against_each_other(Job& job, const std::vector<std::string>& patterns) {
  const Traits traits = traits_of(job.harness);
  if (traits.measures_process) {
    throw UsageError("--versus compares the cases of one program; name its harness with --harness");
  }
  for (std::size_t side = 0; side < patterns.size(); ++side) {
    job.sides[side].versus = patterns[side];
    job.sides[side].identical = false;
    job.sides[side].info.name = job.view == View::ranking ? job.sides[side].info.name : patterns[side];
  }
  job.view = View::ranking;
  std::erase_if(job.notes, [](const std::string& note) { return contains(note, "the very same command"); });
  // Each side would run the others' cases too, so they could not keep step.
  if (!traits.selects_by_name) {
    job.policy.schedule = Schedule::turns;
  }
}

/// A copy of a plan in which benchmarks compare the versions that were asked for.
class Retargeted {
 public:
  Retargeted(const Plan& given, const Versions& versions) : plan(given), versions_(versions) {
    const auto commit_of = [&](const std::string& ref, const char* flag) {
      return named_revision(Git::containing(plan.project.source_dir), ref, flag).commit;
    };
    if (const auto& ref = versions.old_ref) {
      plan.project.baseline = fs::path(*ref).is_absolute() ? *ref : commit_of(*ref, "--old");
    }
    new_commit = versions.new_ref ? commit_of(*versions.new_ref, "--new") : "";
  }

  void adapt(std::vector<std::string>& variants) {
    const auto is_baseline = [&](const std::string& name) { return variant_recipe(plan, name).at_baseline; };
    if ((versions_.old_ref || versions_.new_ref) && std::ranges::none_of(variants, is_baseline)) {
      variants = {derive(variants.back(), "old", {.at_baseline = true}), variants.back()};
    }
    for (std::string& name : variants) {
      name = is_baseline(name) ? name : at_new_commit(name);
    }
  }

  std::string at_new_commit(const std::string& variant) {
    return new_commit.empty() ? variant : derive(variant, "new", {.git_ref = new_commit});
  }

  void give_reasons(Results& results) const {
    for (BenchmarkRun& run : results.benchmarks) {
      for (VariantInfo& side : run.variants) {
        if (versions_.old_ref && side.reason.starts_with("TANDEM_BASELINE")) {
          side.reason = "--old is " + *versions_.old_ref;
        } else if (versions_.new_ref && side.reason.starts_with("the GIT_REF")) {
          side.reason = "--new is " + *versions_.new_ref;
        }
      }
    }
  }

  Plan plan;
  std::string new_commit;

 private:
  std::string derive(const std::string& from, const char* age, Recipe changes) {
    changes.name = fmt::format("{} {}", age, from == "current" ? "commit" : from);
    return plan.variants.emplace_back(Variant{.changes = std::move(changes), .from = from}).changes.name;
  }

  const Versions& versions_;
};

Results compare_cases(Workshop& workshop, Retargeted& target, const Benchmark& benchmark,
                      const CompareRequest& request, const GateRequest& test) {
  const Recipe recipe =
      variant_recipe(target.plan, target.at_new_commit(benchmark.variants.back()), test.config);
  const Build build = workshop.build(target.plan, benchmark.program, recipe);
  std::vector<Build> builds(request.versus.size(), build);
  for (std::size_t side = 0; side < builds.size(); ++side) {
    builds[side].info.name = request.versus[side];
  }
  Job job = workshop.job_on(target.plan, benchmark, builds, test.config);
  job.narrowing = test.narrowing;
  set_against_each_other(job, request.versus);
  return compare_job(workshop, job);
}

Results compare_variants(Workshop& workshop, Retargeted& target, Benchmark& benchmark,
                         const GateRequest& test) {
  target.adapt(benchmark.variants);
  GateOutcome outcome = run_gate(workshop, target.plan, test);
  const auto& rows = outcome.results.comparisons;
  if (outcome.misconfigured && rows.size() == 1 && rows.front().failure) {
    const Failure failure = rows.front().failure.value_or(Failure());
    throw UsageError(failure.message + (failure.output.empty() ? "" : "\n" + failure.output));
  }
  return std::move(outcome.results);
}

}  // namespace

Job job_to_compare(const CompareRequest& request) {
  std::vector<std::string> lines = request.operands;
  if (!request.versus.empty()) {
    check_versus(request.versus);
    if (lines.size() != 1) {
      throw UsageError(
          "--versus compares the cases of one program; give one command line, or -B and a benchmark");
    }
    lines.resize(request.versus.size(), request.operands.front());
  }
  Job job = job_from_command_lines(lines, request.settings);
  job.policy.false_alarm_rate *= request.share_of_alarms;
  if (!request.versus.empty()) {
    set_against_each_other(job, request.versus);
  }
  return job;
}

Results compare_job(Workshop& workshop, const Job& job) {
  const auto alone = workshop.lock_machine(job, FileLock::Mode::exclusive);
  Results results = workshop.measure(job);
  if (!job.sides.front().versus.empty() && !has_compared(results) &&
      exit_status(results) == ExitStatus::passed && !results.comparisons.empty()) {
    throw UsageError(
        fmt::format("no two cases differ only in what --versus matches, as '{}' has no partner; make each "
                    "pattern cover all that sets its side apart",
                    results.comparisons.front().case_name));
  }
  return results;
}

Results compare_declared(Workshop& workshop, const Plan& plan, const CompareRequest& request,
                         const Versions& versions) {
  std::vector<std::string> operands = request.operands;
  if (operands.size() > 2) {
    throw UsageError(
        "with -B, name one benchmark, and optionally one of its cases; tandem list shows the benchmarks");
  }
  if (!request.versus.empty()) {
    check_versus(request.versus);
  }
  operands.resize(2);
  const bool takes_all = operands[0].empty() && request.versus.empty();
  const auto [named, case_name] =
      takes_all ? std::pair<const Benchmark*, std::string>() : find_subject(plan, operands[0], operands[1]);
  Retargeted target(plan, versions);
  std::vector<Results> parts;
  for (const Benchmark* declared : takes_all ? select_benchmarks(plan, {}) : std::vector{named}) {
    Benchmark& benchmark =
        target.plan.benchmarks[static_cast<std::size_t>(declared - plan.benchmarks.data())];
    benchmark.override_with(request.settings);
    benchmark.job.policy.false_alarm_rate *= request.share_of_alarms;
    const Shard shard = benchmark.job.policy.shard;
    const GateRequest test{.benchmark = benchmark.id(),
                           .config = versions.config.value_or(benchmark.first_config()),
                           .part = shard,
                           .narrowing = {.case_name = case_name},
                           .new_commit = target.new_commit,
                           .profiles = false};
    parts.push_back(request.versus.empty() ? compare_variants(workshop, target, benchmark, test)
                                           : compare_cases(workshop, target, benchmark, request, test));
    if (was_interrupted(parts.back())) {
      break;
    }
  }
  Results results = merge_results(std::move(parts), ExpectedShards::any);
  target.give_reasons(results);
  return results;
}

}  // namespace tandem
