#include "workflow/history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "process/system.hpp"
#include "project/jobs.hpp"
#include "project/selection.hpp"
#include "variant/baseline.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

/// The start, and then the commits to measure.
std::vector<std::string> commits_in(const Git& git, const HistoryRequest& request) {
  const auto dots = request.range.find("..");
  const std::string end = dots == std::string::npos ? "" : request.range.substr(dots + 2);
  if (dots == 0 || dots == std::string::npos || end.starts_with('.')) {
    throw UsageError(
        fmt::format("'{}' is no range; write OLD..NEW, as in v2.0..HEAD or HEAD~10..", request.range));
  }
  const std::string first =
      named_revision(git, request.range.substr(0, dots), "the start of the range").commit;
  const std::string last = named_revision(git, end.empty() ? "HEAD" : end, "the end of the range").commit;
  const auto all = git.list({"rev-list", "--first-parent", "--reverse", first + ".." + last, "--"});
  if (all.empty()) {
    throw UsageError(fmt::format("the range {} holds no commit; name the older one first", request.range));
  }
  const std::size_t steps = std::min(request.steps.value_or(all.size()), all.size());
  if (steps > most_history_steps) {
    throw UsageError(
        fmt::format("the range holds {} commits, over the limit of {}; measure some of them with --steps",
                    all.size(), most_history_steps));
  }
  std::vector<std::string> commits{first};
  for (std::size_t step = 1; step <= steps; ++step) {
    commits.push_back(all[step * all.size() / steps - 1]);
  }
  return commits;
}

class Chronicle {
 public:
  Chronicle(const Git& git, const std::string& name, const std::string& start) : git_(git) {
    results.benchmarks = {{.name = name, .variants = {describe(start)}, .view = View::history}};
    stamp(results, timestamp_now());
  }

  VariantInfo describe(const std::string& commit) const {
    return {.name = short_hash(commit),
            .commit = commit,
            .reason = git_.run({"log", "-1", "--format=%s", commit, "--"})};
  }

  void add(const VariantInfo& commit, Results step) {
    BenchmarkRun& run = results.benchmarks.front();
    run.variants.push_back(commit);
    for (const BenchmarkRun& own : step.benchmarks) {
      run.harness = own.harness;
      run.device = own.device;
      run.policy = own.policy;
      run.spent += own.spent;
      for (const std::string& part : own.uncompared) {
        run.uncompared.push_back(fmt::format("at {}, {}", commit.name, part));
      }
    }
    for (Comparison& row : step.comparisons) {
      row.benchmark = run.name;
      row.old_variant = run.variants.front().name;
      row.new_variant = commit.name;
      row.at = commit.name + " " + commit.reason;
      row.fails = false;
      results.comparisons.push_back(std::move(row));
    }
  }

  Results results;

 private:
  const Git& git_;
};

}  // namespace

Results run_history(Workshop& workshop, const Plan& plan, const HistoryRequest& request) {
  request.settings.job.check();
  const auto [declared, case_name] = find_subject(plan, request.benchmark, request.case_name);
  const auto git = Git::containing(plan.project.source_dir);
  const auto commits = commits_in(git, request);
  Benchmark benchmark = *declared;
  benchmark.job.narrowing.case_name = case_name;
  benchmark.job.policy.fail_fast = benchmark.job.policy.fail_uncompared = false;
  // A comparer keeps its builds in the store, so each step has a new one.
  const auto comparer = [&] { return CommitComparer(workshop, plan, benchmark, request.settings); };
  Chronicle chronicle(git, job_name(plan, benchmark), commits.front());
  comparer().build(commits.front());
  try {
    for (std::size_t step = 1; step < commits.size(); ++step) {
      const VariantInfo commit = chronicle.describe(commits[step]);
      workshop.say(fmt::format("Measuring {} of {}: {}", step, commits.size() - 1, commit.name));
      const auto broken = [&](const std::string& text) {
        const auto end = std::min(text.find('\n'), text.size());
        const Comparison row{.case_name = chronicle.results.benchmarks.front().name,
                             .verdict = Verdict::error,
                             .failure = Failure{.message = text.substr(0, end), .output = text.substr(end)}};
        chronicle.add(commit, {.comparisons = {row}});
      };
      try {
        chronicle.add(commit, comparer().compare(commits.front(), commit.commit));
      } catch (const UsageError& error) {
        // A case may have been added later in the range.
        if (step + 1 == commits.size() && !has_compared(chronicle.results)) {
          throw;
        }
        broken(error.what());
      } catch (const Error& error) {
        broken(error.what());
      }
      const Store store(plan.project);
      store.mark_as_history(2);
      store.prune();
    }
  } catch (const Interrupted&) {
    chronicle.results.benchmarks.front().interrupted = true;
  }
  return std::move(chronicle.results);
}

}  // namespace tandem
