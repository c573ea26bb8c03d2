#include "workflow/commit_comparer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "process/signals.hpp"
#include "project/command_lines.hpp"
#include "project/jobs.hpp"
#include "project/variants.hpp"
#include "workflow/apart.hpp"

namespace tandem {

double worsening(const Comparison& row) {
  if (!row.change) {
    // A change from zero.
    return row.verdict == Verdict::regressed ? std::numeric_limits<double>::infinity() : 0;
  }
  return row.metric.better == Better::lower ? *row.change : -*row.change;
}

CommitComparer::CommitComparer(Workshop& workshop, const Plan& plan, const Benchmark& benchmark,
                               const CommitSettings& settings)
    : workshop_(workshop),
      plan_(plan),
      benchmark_(benchmark),
      settings_(settings),
      config_(settings.config.value_or(benchmark.first_config())) {
  benchmark_.override_with(settings.job);
}

Build CommitComparer::build(const std::string& commit) {
  if (const auto known = builds_.find(commit); known != builds_.end()) {
    return known->second;
  }
  auto recipe = variant_recipe(plan_, settings_.variant.value_or(benchmark_.variants.back()), config_);
  recipe.extend({.git_ref = commit});
  auto built = workshop_.build(plan_, benchmark_.program, recipe);
  built.info.name = short_hash(commit);
  built.info.reason.clear();
  // A variant with a fixed build folder holds one commit at a time.
  return built.recipe.build_dir.empty() ? builds_[commit] = built : built;
}

Results CommitComparer::compare(const std::string& old_commit, const std::string& new_commit) {
  std::vector<Build> builds = {build(old_commit), build(new_commit)};
  if (builds[0].build_dir == builds[1].build_dir && builds[0].build_dir != plan_.project.build_dir) {
    throw UsageError("this variant cannot be built at two commits at once; choose another with --variant");
  }
  return measure_apart(workshop_, plan_, benchmark_, builds, config_, [&](Job& job) { return measure(job); });
}

Results CommitComparer::measure(Job& job) {
  job.sides[0].info.name = "before";
  job.sides[1].info.name = "after";
  job.policy.seed += comparisons_++;  // a confirmation must not repeat the layouts of a step
  if (!settings_.variant) {
    job.declared_as = words_for(plan_, benchmark_, config_, short_hash(job.sides[0].info.commit),
                                short_hash(job.sides[1].info.commit));
  }
  job.policy.report_only = false;
  if (!focus_.case_name.empty()) {
    job.policy.gates = {{focus_.metric.name, focus_.threshold}};
    job.policy.threshold = focus_.threshold;
    job.policy.case_thresholds.clear();
    job.policy.together |= focus_.after_predecessors;
    narrow_to_case(job, focus_.case_name);
  }
  const auto alone = workshop_.lock_machine(job, FileLock::Mode::exclusive);
  auto results = workshop_.measure(job);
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
