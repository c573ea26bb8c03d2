#include "cli/bisect/commit_comparer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "cli/ctest/project.hpp"
#include "cli/job_options.hpp"
#include "cli/session.hpp"
#include "process/signals.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {

double worsening(const Comparison& row) {
  if (!row.change) {
    // A change from zero.
    return row.verdict == Verdict::regressed ? std::numeric_limits<double>::infinity() : 0;
  }
  return row.metric.better == Better::lower ? *row.change : -*row.change;
}

CommitComparer::CommitComparer(const Plan& plan, const Declaration& benchmark, const Arguments& arguments)
    : plan_(plan),
      benchmark_(benchmark),
      arguments_(arguments),
      config_(arguments.value("--build-type")
                  .value_or(benchmark.has("CONFIGS") ? benchmark.values("CONFIGS").front() : "")) {}

Build CommitComparer::build(const std::string& commit) {
  if (const auto known = builds_.find(commit); known != builds_.end()) {
    return known->second;
  }
  auto recipe = recipe_in_config(
      plan_, arguments_.value("--variant").value_or(compared_variants(benchmark_).back()), config_);
  recipe.at_baseline = false;
  recipe.source_dir.clear();
  recipe.prebuilt_dir.clear();
  recipe.git_ref = commit;
  auto built = build_for(plan_, benchmark_, recipe);
  built.recipe.name = built.info.name = short_hash(commit);
  built.info.reason.clear();
  // A variant with a fixed build folder holds one commit at a time.
  return built.recipe.build_dir.empty() ? builds_[commit] = built : built;
}

Results CommitComparer::compare(const std::string& old_commit, const std::string& new_commit) {
  const std::vector<Build> builds = {build(old_commit), build(new_commit)};
  if (builds[0].build_dir == builds[1].build_dir && builds[0].build_dir != plan_.project.build_dir) {
    throw UsageError("this variant cannot be built at two commits at once; choose another with --variant");
  }
  auto job = job_on_builds(plan_, benchmark_, builds, config_);
  job.sides[0].info.name = "before";
  job.sides[1].info.name = "after";
  apply_job_options(arguments_, job);
  job.policy.report_only = false;
  if (!focus_.case_name.empty()) {
    job.policy.gates = {{focus_.metric.name, focus_.threshold}};
    job.policy.threshold = focus_.threshold;
    job.policy.case_thresholds.clear();
    // Only this harness is sure to select by the name that it reports.
    if (job.harness.name == "google-benchmark" && !contains(focus_.case_name, " #")) {
      job.harness.filter = "^" + escape_regex(focus_.case_name) + "$";
    }
  }
  const auto alone = lock_machine(job);
  auto results = run_job(job, arguments_);
  check_interrupt();
  return results;
}

void CommitComparer::focus_on(const Comparison& row) {
  focus_ = row;
  // A regression just past the limit would otherwise leave every bad commit on the edge.
  focus_.threshold = std::min(row.threshold, worsening(row) / 2);
}

const Comparison* CommitComparer::focused_row(const Results& results) const {
  const auto row = std::ranges::find_if(results.comparisons, [&](const Comparison& candidate) {
    return candidate.case_name == focus_.case_name && candidate.metric.name == focus_.metric.name;
  });
  return row == results.comparisons.end() ? nullptr : &*row;
}

Step CommitComparer::judge(const Results& results) const {
  const auto* row = focused_row(results);
  const auto summary = [&](const char* word) {
    return fmt::format("{:<8}{:>9}", word,
                       row != nullptr && row->change ? fmt::format("{:+.1f}%", *row->change * 100) : "");
  };
  if (row == nullptr ||
      (!row->change && row->verdict != Verdict::regressed && row->verdict != Verdict::unchanged)) {
    const auto failed = std::ranges::find_if(results.comparisons,
                                             [](const Comparison& any) { return any.failure.has_value(); });
    return {Finding::untestable, summary("skipped"),
            failed == results.comparisons.end() ? "it does not have the case" : failed->failure->message};
  }
  // An inconclusive step goes by its estimate: the confirmation catches a wrong turn.
  const bool bad = row->verdict == Verdict::regressed ||
                   (row->verdict == Verdict::inconclusive && worsening(*row) > focus_.threshold);
  return bad ? Step{Finding::bad, summary("bad")} : Step{Finding::good, summary("good")};
}

Step CommitComparer::test(const std::string& good, const std::string& commit) {
  try {
    return judge(compare(good, commit));
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    auto step = judge({});
    const std::string_view text = error.what();
    step.reason = dynamic_cast<const BuildError*>(&error) != nullptr
                      ? fmt::format("it does not build; {}", text.substr(text.rfind('\n') + 1))
                      : std::string(text.substr(0, text.find('\n')));
    return step;
  }
}

bool CommitComparer::regressed(const Results& results) const {
  const auto* row = focused_row(results);
  return row != nullptr && row->verdict == Verdict::regressed;
}

}  // namespace tandem
